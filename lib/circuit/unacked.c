#include "circuit/unacked.h"

#include "circuit/sequence.h"

#include <stdlib.h>

enum { FIRST_CHAIN_COUNT = 32 };

static struct outgoing **chain_of(const struct unacked *unacked, uint32_t sequence)
{
    return &unacked->chains[sequence & (unacked->chain_count - 1)];
}

static void link_in(struct unacked *unacked, struct outgoing *outgoing)
{
    struct outgoing **chain = chain_of(unacked, outgoing->sequence);
    outgoing->same_hash = *chain;
    *chain = outgoing;
    unacked->count++;
}

static bool grow(struct unacked *unacked)
{
    struct unacked grown = {.chain_count = unacked->chain_count ? unacked->chain_count * 2
                                                                : FIRST_CHAIN_COUNT};
    grown.chains = calloc(grown.chain_count, sizeof(struct outgoing *));
    if (!grown.chains)
        return false;
    for (uint32_t i = 0; i < unacked->chain_count; i++) {
        for (struct outgoing *outgoing = unacked->chains[i], *next; outgoing; outgoing = next) {
            next = outgoing->same_hash;
            link_in(&grown, outgoing);
        }
    }
    free(unacked->chains);
    *unacked = grown;
    return true;
}

bool unacked_add(struct unacked *unacked, struct outgoing *outgoing)
{
    if (unacked->count == unacked->chain_count && !grow(unacked))
        return false;
    link_in(unacked, outgoing);
    return true;
}

struct outgoing *unacked_take(struct unacked *unacked, uint32_t sequence)
{
    if (unacked->count == 0)
        return NULL;
    for (struct outgoing **link = chain_of(unacked, sequence); *link; link = &(*link)->same_hash) {
        struct outgoing *outgoing = *link;
        if (outgoing->sequence == sequence) {
            *link = outgoing->same_hash;
            unacked->count--;
            return outgoing;
        }
    }
    return NULL;
}

bool unacked_contains(const struct unacked *unacked, uint32_t sequence)
{
    const struct outgoing *entry = unacked->count ? *chain_of(unacked, sequence) : NULL;
    while (entry && entry->sequence != sequence)
        entry = entry->same_hash;
    return entry != NULL;
}

uint32_t unacked_oldest(const struct unacked *unacked, uint32_t next_sequence)
{
    uint32_t oldest = next_sequence;
    for (uint32_t i = 0; i < unacked->chain_count; i++) {
        for (const struct outgoing *entry = unacked->chains[i]; entry; entry = entry->same_hash) {
            if (sequence_is_after(oldest, entry->sequence))
                oldest = entry->sequence;
        }
    }
    return oldest;
}

void unacked_free(struct unacked *unacked)
{
    free(unacked->chains);
    *unacked = (struct unacked){0};
}
