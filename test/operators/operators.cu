// The tests' operators. This text is compiled three ways: by nvcc to LTO-IR, by the library as C++ source, and into the
// reference sort. Keys of any size start with an int, which is all that the operators on them look at.

struct Watch {
  int* violations;  // set if an operator is shown anything but a tagged key
};

// The items of an array, from its end.
struct Backwards {
  const char* last;
};

// As large and as aligned as a state can be.
struct alignas(256) Divisor {
  char padding[252];
  unsigned divisor;
};

enum Fault { kAlwaysTrue, kNanBlind, kCyclic };

constexpr int kTag = 0x5eed5eed;

static __device__ int checked(const Watch* watch, const int* key) {
  if ((key[0] ^ key[1]) != kTag) *watch->violations = 1;
  return key[0];
}

template <class T>
static __device__ T read_backwards(const Backwards* array, long long index) {
  return reinterpret_cast<const T*>(array->last)[-index];
}

struct Forty {
  int words[10];
};

extern "C" {

__device__ void less_int(const int* a, const int* b, bool* result) { *result = *a < *b; }
__device__ bool less_byte(signed char a, signed char b) { return a < b; }
__device__ bool less_remainder(const Divisor* state, unsigned long long a, unsigned long long b) {
  return unsigned(a) % state->divisor < unsigned(b) % state->divisor;
}
__device__ void less_watched(const Watch* watch, const int* a, const int* b, bool* result) {
  *result = checked(watch, a) < checked(watch, b);
}

__device__ bool less_broken(const Fault* fault, float a, float b) {
  unsigned x = 0;
  unsigned y = 0;
  memcpy(&x, &a, sizeof(x));
  memcpy(&y, &b, sizeof(y));
  return *fault == kAlwaysTrue || (*fault == kNanBlind ? a < b : (x % 3 + 1) % 3 == y % 3);
}

__device__ void project_float(const float* key, float* result) { *result = *key; }
__device__ double project_quotient(const Divisor* state, int key) { return double(key) / state->divisor; }
__device__ unsigned char project_low_byte(unsigned long long key) { return static_cast<unsigned char>(key); }
__device__ void project_watched(const Watch* watch, const int* key, int* result) { *result = checked(watch, key); }
__device__ void project_watched_float(const Watch* watch, const int* key, float* result) {
  const int bits = checked(watch, key);
  memcpy(result, &bits, sizeof(bits));
}

__device__ void read_4(const Backwards* array, const long long* index, int* result) {
  *result = read_backwards<int>(array, *index);
}
__device__ long long read_8(const Backwards* array, long long index) { return read_backwards<long long>(array, index); }
__device__ void read_40(const Backwards* array, const long long* index, Forty* result) {
  *result = read_backwards<Forty>(array, *index);
}
}
