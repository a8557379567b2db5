// One order for all keys without a comparator. A key's ordinal is the built-in value that it is ordered by: the key
// itself, its projection, or a range of the bits of either. The ordinal's image is the unsigned integer that sorts,
// ascending, as the key must.
#pragma once

#include "items/validity.cuh"

namespace segsort {

// An ordinal's bits, zero-extended, have the type of its image too.
using Image = Unsigned<(kOrdinalSize < 4 ? 4 : kOrdinalSize)>;

constexpr int kOrdinalBits = 8 * kOrdinalSize;
constexpr Image kSignBit = Image{1} << (kOrdinalBits - 1);
constexpr Image kGreatestImage = kSignBit | (kSignBit - 1);
constexpr bool kOrdinalIsFloat = kOrdinalNumber == Number::kFloat;

// Otherwise the two zeros share an image, and so do all NaNs.
constexpr bool kImageIsInvertible = !kOrdinalIsFloat || kNanOrder == NanOrder::kTotalOrder;

constexpr bool kOrdinalIsKey = !Project::kExists && !Less::kExists && kBitRange.size == 0;

// Items with equal images cannot be told apart, so their order is free. With nulls or top-k, only words use that.
constexpr bool kImageIsItem =
    kImageIsInvertible && !kHasValues && kOrdinalIsKey && (sizeof(Image) == 4 || (!kNullable && !kTopK));

constexpr Image kInfinity = (kSignBit - 1) >> kMantissaBits << kMantissaBits;
constexpr bool kNanIsLast = kNanOrder == NanOrder::kLast || (kNanOrder == NanOrder::kGreatest && !kDescending);
constexpr Image kDirectionFlip = kDescending ? kGreatestImage : 0;

// f32 has a quicker way, which puts NaNs last. Negating the numbers and the images gives the other orders.
constexpr Image kNegation = kDescending == kNanIsLast ? kSignBit : 0;

SEGSORT_DEVICE Image image_of(Image ordinal) {
  if constexpr (!kOrdinalIsFloat) {
    return ordinal ^ (kOrdinalNumber == Number::kSigned ? kSignBit : 0) ^ kDirectionFlip;
  } else if constexpr (kImageIsInvertible) {
    return ordinal ^ (ordinal >= kSignBit ? kGreatestImage : kSignBit) ^ kDirectionFlip;
  } else if constexpr (kOrdinalSize == 4) {
    const u32 bits = simt::canonical_float(ordinal ^ kNegation);
    return bits ^ (u32(i32(bits) >> 31) | kSignBit) ^ (kNanIsLast ? 0 : kGreatestImage);
  } else {
    const Image magnitude = ordinal & (kSignBit - 1);
    const Image number = (ordinal >= kSignBit) != kDescending ? kSignBit - magnitude : kSignBit + magnitude;
    return magnitude <= kInfinity ? number : kNanIsLast ? kGreatestImage : 0;
  }
}

// An ordinal with this image, which is the only one if kImageIsInvertible.
SEGSORT_DEVICE Image ordinal_with(Image image) {
  if constexpr (!kOrdinalIsFloat) {
    return image_of(image);
  } else if constexpr (kImageIsInvertible) {
    image ^= kDirectionFlip;
    return image ^ (image >= kSignBit ? kSignBit : kGreatestImage);
  } else if constexpr (kOrdinalSize == 4) {
    image ^= kNanIsLast ? 0 : kGreatestImage;
    return image ^ (image >= kSignBit ? kSignBit : kGreatestImage) ^ kNegation;
  } else {
    const bool below = image < kSignBit;
    const auto magnitude = lesser<Image>(below ? kSignBit - image : image - kSignBit, kSignBit - 1);
    return below != kDescending ? magnitude | kSignBit : magnitude;
  }
}

// No ordinal comes after it.
SEGSORT_DEVICE Image last_ordinal() {
  return kImageIsInvertible || kNanIsLast ? ordinal_with(kGreatestImage) : ordinal_with(kSignBit + kInfinity);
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
