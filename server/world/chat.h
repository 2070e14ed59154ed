/* The rules of local chat: what a viewer may say, how often, and how far it carries. */
#pragma once

#include "base/allowance.h"

enum {
    CHAT_WHISPER_RANGE_M = 10,
    CHAT_SAY_RANGE_M = 20,
    CHAT_SHOUT_RANGE_M = 100,
    CHAT_PUBLIC_CHANNEL = 0,
    CHAT_DEBUG_CHANNEL = INT32_MAX,
    CHAT_MAX_BYTES = 1023, /* as much as a viewer lets one type; the rest is cut */
    /* For each speaker. A typed line takes three, with its typing indications. */
    CHAT_BURST_LINES = 60,
    CHAT_LINES_PER_S = 10,
};

/* The protocol's numbers. Higher ones reach a whole region or one person, and are for scripts. */
enum chat_type {
    CHAT_WHISPER = 0,
    CHAT_SAY = 1,
    CHAT_SHOUT = 2,
    CHAT_TYPING_STARTED = 4,
    CHAT_TYPING_STOPPED = 5,
    CHAT_DEBUG = 6,
};

/* What listeners get. */
struct chat_line {
    enum chat_type type;
    lludp_vec3 origin;
    float range_m;
    char text[CHAT_MAX_BYTES + 1];
};

/* Makes a line of what a viewer sent. False if no viewer is to hear it. */
bool chat_compose(uint8_t type, int32_t channel, const char *text, lludp_vec3 origin,
                  struct chat_line *line);

bool chat_reaches(const struct chat_line *line, lludp_vec3 listener);

/* False if the speaker has used it up for now. */
bool chat_spend(struct allowance *allowance, lludp_time_ms now);
