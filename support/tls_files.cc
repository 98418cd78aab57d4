#include "support/tls_files.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/x509.h>

#include <memory>

#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "support/read_file.h"

namespace plimsoll {
namespace {

using Certificate = std::unique_ptr<X509, decltype(&X509_free)>;
using Key = std::unique_ptr<EVP_PKEY, decltype(&EVP_PKEY_free)>;

std::unique_ptr<BIO, decltype(&BIO_free)> Reader(const std::string& pem) {
  return {BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free};
}

// Without this, OpenSSL would ask the terminal for an encrypted key's password.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writing*/, void* /*context*/) { return -1; }

absl::Status Unusable(const std::string& path, absl::string_view problem) {
  ERR_clear_error();
  return absl::InvalidArgumentError(absl::StrCat(Quoted(path), " ", problem));
}

// Reads the file into `pem` and returns its first certificate.
absl::StatusOr<Certificate> LoadCertificate(const std::string& path, std::string& pem) {
  PLIMSOLL_ASSIGN_OR_RETURN(pem, ReadSmallFile(path));
  const auto reader = Reader(pem);
  const auto next = [&] {
    return Certificate(PEM_read_bio_X509(reader.get(), nullptr, NoPassword, nullptr), X509_free);
  };
  Certificate first = next();
  if (!first) return Unusable(path, "holds no PEM certificate");
  while (next()) continue;
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE)
    return Unusable(path, "holds a certificate that is cut short or damaged");
  ERR_clear_error();
  return first;
}

}  // namespace

absl::StatusOr<TlsMaterial> LoadTlsFiles(const TlsFiles& files) {
  TlsMaterial material;
  if (!files.ca.empty()) PLIMSOLL_RETURN_IF_ERROR(LoadCertificate(files.ca, material.ca).status());
  if (files.certificate.empty()) return material;

  PLIMSOLL_ASSIGN_OR_RETURN(const Certificate certificate,
                            LoadCertificate(files.certificate, material.certificate));
  PLIMSOLL_ASSIGN_OR_RETURN(material.key, ReadSmallFile(files.key));
  const Key key(PEM_read_bio_PrivateKey(Reader(material.key).get(), nullptr, NoPassword, nullptr),
                EVP_PKEY_free);
  if (!key) return Unusable(files.key, "holds no unencrypted PEM private key");
  if (X509_check_private_key(certificate.get(), key.get()) != 1) {
    return Unusable(files.key, absl::StrCat("is not the key of ", Quoted(files.certificate)));
  }
  if (std::tm end{}; ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &end) == 1)
    material.expiry = absl::FromTM(end, absl::UTCTimeZone());
  return material;
}

}  // namespace plimsoll
