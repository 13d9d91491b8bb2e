#include "core/message/bodies/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

namespace weir::bodies {
namespace {

constexpr int gzipWindow = MAX_WBITS + 16;

z_stream streamOver(std::string_view bytes)
{
    z_stream stream{};
    stream.next_in = reinterpret_cast<const Bytef *>(bytes.data());
    stream.avail_in = uInt(bytes.size());
    return stream;
}

void makeRoom(z_stream &stream, std::string &output, std::size_t more)
{
    output.resize(output.size() + more);
    stream.next_out = reinterpret_cast<Bytef *>(output.data() + output.size() - more);
    stream.avail_out = uInt(more);
}

} // namespace

bool looksLikeGzip(std::string_view bytes)
{
    return bytes.starts_with("\x1F\x8B");
}

Result<std::string> gunzip(std::string_view bytes)
{
    z_stream stream = streamOver(bytes);
    std::string output;
    int status = inflateInit2(&stream, gzipWindow);
    while (status == Z_OK && output.size() <= maxInflatedBytes) {
        makeRoom(stream, output,
                 std::min(output.size() + 4096, maxInflatedBytes + 1 - output.size()));
        status = inflate(&stream, Z_NO_FLUSH);
        output.erase(output.size() - stream.avail_out);
        if (status == Z_STREAM_END && looksLikeGzip(bytes.substr(bytes.size() - stream.avail_in)))
            status = inflateReset(&stream); // Several members may follow each other.
    }
    inflateEnd(&stream);
    if (output.size() > maxInflatedBytes)
        return fail(ErrorKind::TooLarge, "This gzip inflates to more than {} MiB.",
                    maxInflatedBytes >> 20);
    if (status != Z_STREAM_END)
        return fail(ErrorKind::BadInput, "This gzip is {}.",
                    status == Z_BUF_ERROR ? "cut off" : "damaged");
    return output;
}

std::string gzip(std::string_view bytes)
{
    z_stream stream = streamOver(bytes);
    std::string output;
    deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, gzipWindow, 8, Z_DEFAULT_STRATEGY);
    makeRoom(stream, output, deflateBound(&stream, stream.avail_in));
    deflate(&stream, Z_FINISH);
    output.resize(stream.total_out);
    deflateEnd(&stream);
    return output;
}

} // namespace weir::bodies
