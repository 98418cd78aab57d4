#include "kube/files/text_input.h"

#include <iconv.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "estimator_core/base/errors.h"
#include "kube/files/yaml_node.h"
#include "support/read_file.h"

namespace plimsoll::kube {
namespace {

constexpr size_t kBlock = size_t{128} << 10;
constexpr size_t kMostBytesOfObject = size_t{256} << 20;

ReadBytes BytesOfStream(std::shared_ptr<std::FILE> file) {
  return [file = std::move(file)](absl::Span<char> buffer) -> absl::StatusOr<size_t> {
    const size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get());
    if (std::ferror(file.get()) != 0) return absl::ErrnoToStatus(errno, "cannot be read");
    return size;
  };
}

absl::StatusOr<ReadBytes> OpenInflated(const std::string& path) {
  gzFile opened = gzopen(path.c_str(), "rbe");
  if (opened == nullptr) return absl::ErrnoToStatus(errno, "cannot read " + Quoted(path));
  return [file = std::shared_ptr<gzFile_s>(opened, gzclose)](
             absl::Span<char> buffer) -> absl::StatusOr<size_t> {
    const size_t size = gzfread(buffer.data(), 1, buffer.size(), file.get());
    int error = Z_OK;
    gzerror(file.get(), &error);
    if (error == Z_OK) return size;
    return absl::InvalidArgumentError("its gzip data is damaged or cut short");
  };
}

// `start` is what has been read of `rest` already.
ReadBytes FromUtf16(std::string start, ReadBytes rest) {
  const std::shared_ptr<void> converter(iconv_open("UTF-8", "UTF-16"), iconv_close);
  return [converter, pending = std::move(start),
          rest = std::move(rest)](absl::Span<char> buffer) mutable -> absl::StatusOr<size_t> {
    // Two bytes become three at most.
    const size_t had = pending.size();
    pending.resize(buffer.size() / 2);
    PLIMSOLL_ASSIGN_OR_RETURN(const size_t more, rest(absl::MakeSpan(pending).subspan(had)));
    pending.resize(had + more);
    char* from = pending.data();
    char* to = buffer.data();
    size_t left = pending.size();
    size_t room = buffer.size();
    iconv(converter.get(), &from, &left, &to, &room);
    // Only the first half of a character may be left over, and not at the end.
    if (left >= 4 || (left > 0 && more == 0))
      return absl::InvalidArgumentError("starts as UTF-16, but is not");
    pending.erase(0, pending.size() - left);
    return buffer.size() - room;
  };
}

}  // namespace

absl::StatusOr<ReadBytes> OpenBytes(const std::string& path) {
  if (path == "-" && std::feof(stdin) != 0)
    return absl::InvalidArgumentError("only one file can be standard input");
  if (path == "-") return BytesOfStream({stdin, [](std::FILE* /*kept_open*/) {}});
  if (path.ends_with(".gz")) return OpenInflated(path);
  PLIMSOLL_ASSIGN_OR_RETURN(File file, OpenFile(path));
  return BytesOfStream(std::move(file));
}

ReadBytes BytesOf(absl::string_view text) {
  return [text](absl::Span<char> buffer) mutable {
    const size_t size = text.copy(buffer.data(), buffer.size());
    text.remove_prefix(size);
    return size;
  };
}

TextInput::TextInput(ReadBytes read) : read_(std::move(read)) {
  std::string mark(2, '\0');
  const absl::StatusOr<size_t> size = read_(absl::MakeSpan(mark));
  status_ = size.status();
  has_ended_ = !size.ok();
  mark.resize(size.value_or(0));
  if (mark == "\xFF\xFE" || mark == "\xFE\xFF") {
    read_ = FromUtf16(std::exchange(mark, ""), std::move(read_));
  }
  window_.assign(mark.c_str(), mark.c_str() + mark.size() + 1);
  end_ = mark.size();
}

absl::string_view TextInput::AtLeast(size_t size) {
  while (end_ - start_ < size && !has_ended_) ReadMore();
  return unread();
}

void TextInput::ReadMore() {
  if (start_ > 0) std::memmove(window_.data(), &window_[start_], end_ - start_);
  end_ -= std::exchange(start_, 0);
  window_.resize(std::max(window_.size(), end_ + kBlock + 1));
  const absl::StatusOr<size_t> size = read_({&window_[end_], kBlock});
  status_ = size.status();
  end_ += size.value_or(0);
  window_[end_] = '\0';
  bytes_of_object_ += size.value_or(0);
  if (bytes_of_object_ > kMostBytesOfObject) {
    status_ = ErrorAtLine(
        line, absl::StrCat("one object is longer than ", kMostBytesOfObject >> 20, " MiB"));
  }
  has_ended_ = !status_.ok() || *size == 0;
}

void TextInput::SkipByteOrderMark() {
  constexpr absl::string_view kMark = "\xEF\xBB\xBF";
  if (absl::StartsWith(AtLeast(kMark.size()), kMark)) Skip(kMark.size());
}

bool TextInput::SkipLog() {
  constexpr absl::string_view kStart = "==== START logs for container ";
  if (!absl::StartsWith(AtLeast(kStart.size()), kStart)) return false;
  constexpr size_t kLongestNames = 512;
  const absl::string_view names =
      AtLeast(kStart.size() + kLongestNames).substr(kStart.size(), kLongestNames);
  const std::string end =
      absl::StrCat("==== END logs for container ", names.substr(0, names.find_first_of("\r\n")));
  const size_t first_line = line;
  while (true) {
    // A log's last line need not be whole, so the end may come anywhere.
    const absl::string_view text = AtLeast(end.size());
    if (text.size() < end.size()) break;
    const size_t found = text.find(end);
    const absl::string_view log = text.substr(
        0, found == absl::string_view::npos ? text.size() - end.size() + 1 : found + end.size());
    line += std::ranges::count(log, '\n');
    Skip(log.size());
    StartObject();
    if (found != absl::string_view::npos) return true;
  }
  status_.Update(ErrorAtLine(first_line, "this log has no end; is the file whole?"));
  Skip(unread().size());
  return true;
}

}  // namespace plimsoll::kube
