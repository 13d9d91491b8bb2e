#pragma once

#include <QtEndian>

#include <string>

namespace weir::encoding::codes {

// AMQP 1.0, section 1.6.
enum Code : unsigned char {
    Null = 0x40,
    True = 0x41,
    False = 0x42,
    UInt0 = 0x43,
    ULong0 = 0x44,
    UByte = 0x50,
    Byte = 0x51,
    SmallUInt = 0x52,
    SmallULong = 0x53,
    SmallInt = 0x54,
    SmallLong = 0x55,
    Boolean = 0x56,
    UShort = 0x60,
    Short = 0x61,
    UInt = 0x70,
    Int = 0x71,
    Float = 0x72,
    Decimal32 = 0x74,
    ULong = 0x80,
    Long = 0x81,
    Double = 0x82,
    Time = 0x83,
    Decimal64 = 0x84,
    Decimal128 = 0x94,
    Uuid = 0x98,
    Binary8 = 0xA0,
    String8 = 0xA1,
    Symbol8 = 0xA3,
    Binary32 = 0xB0,
    String32 = 0xB1,
    Symbol32 = 0xB3,
};

template<typename T>
std::string fixed(Code code, T number)
{
    std::string bytes(1 + sizeof number, char(code));
    qToBigEndian(number, &bytes[1]);
    return bytes;
}

} // namespace weir::encoding::codes
