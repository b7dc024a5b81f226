#include "verify/file_rules.hpp"

// A signed module ends with the signature, a trailer of twelve bytes, and the marker. The trailer's
// third byte is the signature's type, and its last four are the signature's length.
namespace kfeat {
namespace {

constexpr size_t kTrailerSize = 12;
constexpr char kPkcs7 = 2;

uint64_t big_endian(std::string_view bytes) {
  uint64_t value = 0;
  for (const char byte : bytes) value = value << 8 | static_cast<unsigned char>(byte);
  return value;
}

// Whether the bytes begin as PKCS#7 must: with an ASN.1 sequence that does not outrun them.
bool is_asn1_sequence(std::string_view bytes) {
  if (bytes.size() < 2 || bytes[0] != 0x30) return false;
  const size_t first = static_cast<unsigned char>(bytes[1]);
  const size_t length_bytes = first > 0x7f ? first - 0x80 : 0;
  if (length_bytes > 4 || bytes.size() < 2 + length_bytes) return false;
  const uint64_t length = first > 0x7f ? big_endian(bytes.substr(2, length_bytes)) : first;
  return length <= bytes.size() - 2 - length_bytes;
}

// A malformed signature stops a module even on a kernel that would load it unsigned. Returns false
// if the kernel cannot use the signature.
bool check_signature_form(std::string_view image, const Loader& loader, Verification& found) {
  const auto problem = [](const char* message) {
    return Problem{"signature", "", message,
                   "sign a fresh copy with the kernel's scripts/sign-file"};
  };
  const std::string_view body =
      image.substr(0, image.size() - kSignatureMarker.size() - kTrailerSize);
  const std::string_view trailer = image.substr(body.size(), kTrailerSize);
  const uint64_t length = big_endian(trailer.substr(8));
  if (length >= body.size()) {
    found.problems.push_back(problem("its signature claims to be longer than the file"));
  } else if (trailer[2] != kPkcs7) {
    const bool forced = loader.kernel.enabled("CONFIG_MODULE_SIG_FORCE");
    found.add(forced ? Rule::present : loader.refuses_unknown_signature_type,
              problem("its signature is not of the type PKCS#7"));
  } else if (big_endian(trailer.substr(0, 2)) != 0 || big_endian(trailer.substr(3, 5)) != 0 ||
             !is_asn1_sequence(body.substr(body.size() - length))) {
    found.problems.push_back(problem("its signature is malformed"));
  } else {
    return true;
  }
  return false;
}

}  // namespace

void check_signature(const ModuleFile& module, const Loader& loader, Verification& found) {
  if (module.is_signed && loader.has_pkcs7_signatures &&
      !check_signature_form(module.elf->image(), loader, found)) {
    return;
  }
  if (!loader.kernel.enabled("CONFIG_MODULE_SIG_FORCE")) return;
  if (module.is_signed) {
    found.doubts.emplace_back(
        "the kernel demands a signature, and may not trust this module's key");
  } else {
    found.problems.push_back({"signature", "",
                              "it is unsigned, and the kernel has CONFIG_MODULE_SIG_FORCE",
                              "sign it with scripts/sign-file and a key that the kernel trusts"});
  }
}

}  // namespace kfeat
