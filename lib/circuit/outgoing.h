/* The record of one datagram, from when it is queued until it is acknowledged or given up. */
#pragma once

#include <lludp/codec.h>

/* Told, once, what became of a datagram of state. `notes` are what its sender attached. */
typedef void (*outcome_handler)(void *context, lludp_bytes notes, bool delivered);

struct outcome {
    outcome_handler handler;
    void *context;
    lludp_bytes notes; /* copied */
};

/* Notes are usually a list of numbers. */
static inline lludp_bytes notes_of(const uint32_t *numbers, size_t count)
{
    return (lludp_bytes){(const uint8_t *)numbers, count * sizeof *numbers};
}

static inline size_t note_count(lludp_bytes notes)
{
    return notes.size / sizeof(uint32_t);
}

static inline uint32_t note_at(lludp_bytes notes, size_t index)
{
    uint32_t note;
    memcpy(&note, notes.data + index * sizeof note, sizeof note);
    return note;
}

struct outgoing {
    struct outgoing *next, *previous; /* in a category's queue, or in flight */
    struct outgoing *same_hash;
    outcome_handler on_outcome; /* NULL for the default: resend the same bytes */
    void *context;
    lludp_time_ms sent_at;
    uint32_t order; /* counts transmissions, so a resend gets a new one */
    uint32_t sequence;
    uint16_t datagram_size;
    uint16_t data_size;
    uint8_t flags; /* LLUDP_PACKET_... */
    uint8_t ignored_count;
    bool in_flight;
    uint8_t data[]; /* the payload, or the handler's notes */
};

struct outgoing_list {
    struct outgoing *first, *last;
    uint32_t count;
};

static inline void outgoing_append(struct outgoing_list *list, struct outgoing *outgoing)
{
    outgoing->next = NULL;
    outgoing->previous = list->last;
    *(list->last ? &list->last->next : &list->first) = outgoing;
    list->last = outgoing;
    list->count++;
}

static inline void outgoing_unlink(struct outgoing_list *list, struct outgoing *outgoing)
{
    *(list->first == outgoing ? &list->first : &outgoing->previous->next) = outgoing->next;
    *(list->last == outgoing ? &list->last : &outgoing->next->previous) = outgoing->previous;
    list->count--;
}
