/* A log grows by copying, and its old arrays stay, so a record's address is good for ever. */
#include "lib/sim/log.h"

#include "support/testing.h"

#include <lludp/codec.h>

const struct record *log_add(struct log *log, struct arena *arena, struct record record)
{
    if (log->count == log->capacity) {
        log->capacity = log->capacity * 2 + 64;
        struct record *grown = arena_take(arena, log->capacity * sizeof *grown);
        if (log->count)
            memcpy(grown, log->records, log->count * sizeof *grown);
        log->records = grown;
    }
    record.body = arena_copy(arena, record.body);
    log->records[log->count] = record;
    return &log->records[log->count++];
}

size_t log_count(const struct log *log, lludp_message_number number)
{
    size_t count = 0;
    for (size_t i = 0; i < log->count; i++)
        count += log->records[i].number == number;
    return count;
}

const struct record *log_nth(const struct log *log, lludp_message_number number, size_t index)
{
    const struct record *found = NULL;
    for (size_t i = 0; i < log->count && !found; i++) {
        if (log->records[i].number == number && index-- == 0)
            found = &log->records[i];
    }
    if (!found)
        print_error("too few %s\n", lludp_message_name(number));
    assert_non_null(found);
    return found;
}

const struct record *log_last(const struct log *log, lludp_message_number number)
{
    return log_nth(log, number, log_count(log, number) - 1);
}

size_t log_bytes(const struct log *log, lludp_message_number number, lludp_time_ms start,
                 lludp_time_ms end)
{
    size_t bytes = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct record *record = &log->records[i];
        if ((!number || record->number == number) && record->at >= start && record->at < end)
            bytes += record->size;
    }
    return bytes;
}

lludp_time_ms log_longest_pause(const struct log *log, lludp_message_number number,
                                lludp_time_ms start, lludp_time_ms end)
{
    lludp_time_ms longest = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct record *record = &log->records[i];
        if (record->number != number || record->at < start || record->at > end)
            continue;
        if (record->at - start > longest)
            longest = record->at - start;
        start = record->at;
    }
    return end - start > longest ? end - start : longest;
}
