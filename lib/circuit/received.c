#include "circuit/received.h"

#include "circuit/sequence.h"

static size_t word_of(uint32_t sequence)
{
    return sequence % RECEIVED_WINDOW / 64;
}

static uint64_t bit_of(uint32_t sequence)
{
    return UINT64_C(1) << sequence % 64;
}

static bool in_window(const struct received *received, uint32_t sequence)
{
    return sequence_lead(received->newest, sequence) < RECEIVED_WINDOW;
}

bool received_already(const struct received *received, const lludp_packet *packet)
{
    if (in_window(received, packet->sequence))
        return received->seen[word_of(packet->sequence)] & bit_of(packet->sequence);
    /* Far behind the window, a first copy can only mean that the peer's numbering has jumped. */
    return !sequence_is_after(packet->sequence, received->newest) &&
           (packet->flags & LLUDP_PACKET_RESENT);
}

void received_note(struct received *received, uint32_t sequence)
{
    bool first = !(received->seen[word_of(received->newest)] & bit_of(received->newest));
    if (first || !in_window(received, sequence)) {
        uint32_t lead = sequence_lead(sequence, received->newest);
        if (first || lead >= RECEIVED_WINDOW) {
            memset(received->seen, 0, sizeof received->seen);
        } else {
            for (uint32_t skipped = sequence - lead + 1; skipped != sequence; skipped++)
                received->seen[word_of(skipped)] &= ~bit_of(skipped);
        }
        received->newest = sequence;
    }
    received->seen[word_of(sequence)] |= bit_of(sequence);
}
