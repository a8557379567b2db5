// One order for every key: its image is the unsigned integer that sorts, ascending, as the key must.
#pragma once

#include "simt/simt.cuh"

namespace segsort {

// A key's bits, zero-extended, have the type of its image too.
using Image = Unsigned<(kKeySize < 4 ? 4 : kKeySize)>;

constexpr int kKeyBits = 8 * kKeySize;
constexpr Image kSignBit = Image{1} << (kKeyBits - 1);
constexpr Image kGreatestImage = kSignBit | (kSignBit - 1);
constexpr bool kKeyIsFloat = kKeyNumber == Number::kFloat;

// Otherwise the two zeros share an image, and so do all NaNs.
constexpr bool kImageIsInvertible = !kKeyIsFloat || kNanOrder == NanOrder::kTotalOrder;

// Items with equal images cannot be told apart, so their order is free.
constexpr bool kImageIsItem = kImageIsInvertible && !kHasValues;

constexpr Image kInfinity = (kSignBit - 1) >> kMantissaBits << kMantissaBits;
constexpr bool kNanIsLast = kNanOrder == NanOrder::kLast || (kNanOrder == NanOrder::kGreatest && !kDescending);
constexpr Image kDirectionFlip = kDescending ? kGreatestImage : 0;

SEGSORT_DEVICE Image image_of(Image key) {
  if constexpr (!kKeyIsFloat) {
    return key ^ (kKeyNumber == Number::kSigned ? kSignBit : 0) ^ kDirectionFlip;
  } else if constexpr (kImageIsInvertible) {
    return key ^ (key >= kSignBit ? kGreatestImage : kSignBit) ^ kDirectionFlip;
  } else {
    const Image magnitude = key & (kSignBit - 1);
    const Image number = (key >= kSignBit) != kDescending ? kSignBit - magnitude : kSignBit + magnitude;
    return magnitude <= kInfinity ? number : kNanIsLast ? kGreatestImage : 0;
  }
}

// A key with this image, which is the only one if kImageIsInvertible.
SEGSORT_DEVICE Image key_of(Image image) {
  if constexpr (!kKeyIsFloat) {
    return image_of(image);
  } else if constexpr (kImageIsInvertible) {
    image ^= kDirectionFlip;
    return image ^ (image >= kSignBit ? kSignBit : kGreatestImage);
  } else {
    const bool below = image < kSignBit;
    const Image magnitude = lesser<Image>(below ? kSignBit - image : image - kSignBit, kSignBit - 1);
    return below != kDescending ? magnitude | kSignBit : magnitude;
  }
}

// No key comes after it.
SEGSORT_DEVICE Image last_key() {
  return kImageIsInvertible || kNanIsLast ? key_of(kGreatestImage) : key_of(kSignBit + kInfinity);
}

struct ImageLess {
  SEGSORT_DEVICE bool operator()(Image a, Image b) const { return a < b; }
};

// The least and greatest of some images.
struct Bounds {
  Image low = kGreatestImage;
  Image high = 0;
};

}  // namespace segsort
