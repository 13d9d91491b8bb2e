#include "core/bus/amqp/outcome.h"

#include "core/bus/amqp/transfer.h"

#include <proton/engine.h>

#include <algorithm>
#include <array>

namespace weir::amqp {
namespace {

using Kind = Outcome::Kind;

// Proton 0.37 knows neither of these states, and hands us their fields as they are.
constexpr std::uint64_t declaredCode = 0x33;
constexpr std::uint64_t transactionalCode = 0x34;
constexpr unsigned char errorCode = 0x1D;

constexpr std::array<std::pair<Kind, std::uint64_t>, 5> codes = {{{Kind::Accepted, PN_ACCEPTED},
                                                                  {Kind::Rejected, PN_REJECTED},
                                                                  {Kind::Released, PN_RELEASED},
                                                                  {Kind::Modified, PN_MODIFIED},
                                                                  {Kind::Declared, declaredCode}}};

Kind kindOf(std::uint64_t code)
{
    const auto found = std::ranges::find(codes, code, &decltype(codes)::value_type::second);
    return found == codes.end() ? Kind::None : found->first;
}

std::uint64_t codeOf(Kind kind)
{
    const auto found = std::ranges::find(codes, kind, &decltype(codes)::value_type::first);
    return found == codes.end() ? 0 : found->second;
}

std::string encodedMap(const Properties &entries)
{
    return mapOf(entries, Value::symbol).encoded();
}

/// The first `count` fields of a list; those that it leaves out are null.
encoding::Slices fieldsOf(std::string_view list, std::size_t count)
{
    encoding::Slices fields = encoding::itemsOf(list).value_or(encoding::Slices());
    fields.resize(count, encoding::null);
    return fields;
}

std::string contentOf(std::string_view value)
{
    return std::string(encoding::contentOf(value).value_or(""));
}

// Some servers give only a description, and an empty name means "no error" to every reader.
Condition named(std::string name, std::string description)
{
    return {name.empty() && !description.empty() ? "weir:unnamed" : std::move(name),
            std::move(description)};
}

Outcome decodeNested(std::string_view encoded)
{
    const std::optional<encoding::Described> state = encoding::describedOf(encoded);
    if (!state)
        return {};
    Outcome outcome{kindOf(Value::fromEncoded(state->descriptor).asInteger().value_or(0))};
    const encoding::Slices fields = fieldsOf(state->value, 3);
    if (outcome.kind == Kind::Modified) {
        outcome.undeliverable = Value::fromEncoded(fields[1]).asBoolean().value_or(false);
        outcome.details = propertiesOf(fields[2]);
    } else if (const auto error = encoding::describedOf(fields[0])) {
        const encoding::Slices parts = fieldsOf(error->value, 3);
        outcome.error = named(contentOf(parts[0]), contentOf(parts[1]));
        outcome.details = propertiesOf(parts[2]);
    }
    return outcome;
}

std::string encodeNested(const Outcome &outcome)
{
    using encoding::described;
    using encoding::list;
    if (outcome.kind == Kind::Rejected) {
        const std::string error =
            list({Value::symbol(outcome.error.name).encoded(),
                  Value::text(outcome.error.description).encoded(), encodedMap(outcome.details)});
        return described(PN_REJECTED, list({described(errorCode, error)}));
    }
    if (outcome.kind == Kind::Modified)
        return described(PN_MODIFIED, list({Value::boolean(true).encoded(),
                                            Value::boolean(outcome.undeliverable).encoded(),
                                            encodedMap(outcome.details)}));
    return described(codeOf(outcome.kind), list({}));
}

// The state is a list of the transaction's id and, perhaps, an outcome. Every message of a
// transaction has three of them, so `accepted` goes without being encoded.
void readTransactional(pn_data_t *state, Outcome &outcome)
{
    pn_data_rewind(state);
    if (!pn_data_next(state) || !pn_data_enter(state) || !pn_data_next(state))
        return;
    const pn_bytes_t id = pn_data_get_binary(state);
    std::string transaction(id.start, id.start + id.size);
    if (pn_data_next(state) && pn_data_is_described(state) && pn_data_enter(state)
        && pn_data_next(state))
        outcome = pn_data_get_ulong(state) == PN_ACCEPTED
                      ? Outcome::accepted()
                      : decodeNested(fieldsOf(encodedFrom(state), 2)[1]);
    outcome.transaction = std::move(transaction);
}

void writeTransactional(pn_data_t *state, const Outcome &outcome)
{
    pn_data_clear(state);
    pn_data_put_list(state);
    pn_data_enter(state);
    pn_data_put_binary(state, pn_bytes(outcome.transaction.size(), outcome.transaction.data()));
    if (outcome.kind == Kind::Accepted) {
        pn_data_put_described(state);
        pn_data_enter(state);
        pn_data_put_ulong(state, PN_ACCEPTED);
        pn_data_put_list(state);
    } else if (outcome.kind != Kind::None && outcome.kind != Kind::Declared) {
        const std::string nested = encodeNested(outcome);
        pn_data_decode(state, nested.data(), nested.size());
    }
    pn_data_rewind(state);
}

} // namespace

Condition conditionOf(pn_condition_t *condition)
{
    const auto text = [](const char *value) { return std::string(value ? value : ""); };
    return named(text(pn_condition_get_name(condition)),
                 text(pn_condition_get_description(condition)));
}

void setCondition(pn_condition_t *target, const Condition &condition)
{
    pn_condition_clear(target);
    if (condition.name.empty() && condition.description.empty())
        return;
    pn_condition_set_name(target, condition.name.c_str());
    pn_condition_set_description(target, condition.description.c_str());
}

Outcome remoteOutcome(pn_delivery_t *delivery)
{
    pn_disposition_t *remote = pn_delivery_remote(delivery);
    const std::uint64_t code = pn_disposition_type(remote);
    Outcome outcome{kindOf(code)};
    if (code == transactionalCode || code == declaredCode) {
        readTransactional(pn_disposition_data(remote), outcome);
    } else if (code == PN_REJECTED) {
        pn_condition_t *condition = pn_disposition_condition(remote);
        outcome.error = conditionOf(condition);
        outcome.details = propertiesOf(encodedFrom(pn_condition_info(condition)));
    } else if (code == PN_MODIFIED) {
        outcome.undeliverable = pn_disposition_is_undeliverable(remote);
        outcome.details = propertiesOf(encodedFrom(pn_disposition_annotations(remote)));
    }
    return outcome;
}

void setOutcome(pn_delivery_t *delivery, const Outcome &outcome)
{
    pn_disposition_t *local = pn_delivery_local(delivery);
    if (!outcome.transaction.empty()) {
        writeTransactional(pn_disposition_data(local), outcome);
        pn_delivery_update(delivery,
                           outcome.kind == Kind::Declared ? declaredCode : transactionalCode);
        return;
    }
    if (outcome.kind == Kind::Rejected) {
        pn_condition_t *condition = pn_disposition_condition(local);
        setCondition(condition, outcome.error);
        if (!outcome.details.empty())
            decodeInto(pn_condition_info(condition), encodedMap(outcome.details));
    } else if (outcome.kind == Kind::Modified) {
        pn_disposition_set_failed(local, true);
        pn_disposition_set_undeliverable(local, outcome.undeliverable);
        if (!outcome.details.empty())
            decodeInto(pn_disposition_annotations(local), encodedMap(outcome.details));
    }
    if (outcome.kind != Kind::None)
        pn_delivery_update(delivery, codeOf(outcome.kind));
}

} // namespace weir::amqp
