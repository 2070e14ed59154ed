/* The lines that were said, who should hear each, and how soon they did. */
#pragma once

#include "load/crowd.h"

enum { CHAT_SAY = 1 }; /* the ordinary kind, between whispering and shouting */
enum { CHAT_LINES_MAX = 4096, CHAT_TEXT_MAX = 64 };

struct chat {
    unsigned count;
    struct line {
        time_us sent;
        bool *awaited; /* by each viewer */
    } lines[CHAT_LINES_MAX];
    uint64_t unheard; /* by viewers that were well within range */
    struct histogram latency;
};

void chat_free(struct chat *chat);

/* Writes the text of a new line, which the first `listeners` viewers should hear if near. */
void chat_compose(struct chat *chat, const struct crowd *crowd, unsigned speaker,
                  unsigned listeners, char text[CHAT_TEXT_MAX]);

/* Other text than chat_compose()'s is ignored. */
void chat_hear(struct chat *chat, unsigned viewer, const char *text, time_us now);
