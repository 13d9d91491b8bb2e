#include "core/engine/dedupe/azure_table/transaction.h"

#include <QByteArrayList>

namespace weir::tables {
namespace {

constexpr std::size_t mostBytes = 4 << 20;

std::size_t bytesOf(const Write &write)
{
    constexpr std::size_t headers = 2048;
    return write.entity.size() + headers;
}

} // namespace

std::string Address::pathIn(const std::string &table) const
{
    return fmt::format("{}(PartitionKey='{}',RowKey='{}')", table, partition, row);
}

bool Transaction::hasRoomFor(const Write &write) const
{
    return m_writes.size() < mostWrites && m_bytes + bytesOf(write) <= mostBytes;
}

void Transaction::add(Write write)
{
    m_bytes += bytesOf(write);
    m_writes.push_back(std::move(write));
}

// Compact JSON has no line ends, so no entity can hold a boundary.
std::string Transaction::encode(const std::string &serviceUrl, const std::string &table) const
{
    std::string text =
        "--batch_weir\r\nContent-Type: multipart/mixed; boundary=changeset_weir\r\n\r\n";
    for (const auto &[address, entity, etag, merges] : m_writes) {
        text += "--changeset_weir\r\nContent-Type: application/http\r\n"
                "Content-Transfer-Encoding: binary\r\n\r\n";
        text += etag.empty()
                    ? fmt::format("POST {}/{} HTTP/1.1\r\nPrefer: return-no-content\r\n",
                                  serviceUrl, table)
                    : fmt::format("{} {}/{} HTTP/1.1\r\nIf-Match: {}\r\n", merges ? "MERGE" : "PUT",
                                  serviceUrl, address.pathIn(table), etag);
        text += "Content-Type: application/json\r\nDataServiceVersion: 3.0\r\n"
                "Accept: application/json;odata=minimalmetadata\r\n\r\n";
        text.append(entity).append("\r\n");
    }
    return text + "--changeset_weir--\r\n--batch_weir--\r\n";
}

TransactionReply TransactionReply::parse(const std::string &body)
{
    TransactionReply reply;
    for (const QByteArray &line : QByteArray::fromStdString(body).split('\n')) {
        if (line.startsWith("HTTP/1.1 "))
            reply.status = std::max(reply.status, line.mid(9, 3).toInt());
        else if (line.left(5).toLower() == "etag:")
            reply.etags.push_back(line.mid(5).trimmed().toStdString());
    }
    return reply;
}

} // namespace weir::tables
