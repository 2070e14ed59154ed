#include "load/chat.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define SURE_RANGE_M 15.0F /* speech carries 20 m, but positions are only estimates */
static const char opening[] = "How is everyone? This is line ";

void chat_free(struct chat *chat)
{
    for (unsigned number = 0; number < chat->count; number++)
        free(chat->lines[number].awaited);
}

void chat_compose(struct chat *chat, const struct crowd *crowd, unsigned speaker,
                  unsigned listeners, char text[CHAT_TEXT_MAX])
{
    if (chat->count == CHAT_LINES_MAX)
        give_up("more than %d lines of chat; measure for a shorter time", CHAT_LINES_MAX);
    snprintf(text, CHAT_TEXT_MAX, "%s%u", opening, chat->count);
    struct line *line = &chat->lines[chat->count++];
    line->awaited = allocate(crowd->size, sizeof *line->awaited);

    time_us now = clock_us();
    lludp_vec3 from = walker_position(&crowd->walkers[speaker], now);
    for (unsigned viewer = 0; viewer < listeners; viewer++) {
        lludp_vec3 to = walker_position(&crowd->walkers[viewer], now);
        line->awaited[viewer] = hypotf(to.x - from.x, to.y - from.y) <= SURE_RANGE_M;
        chat->unheard += line->awaited[viewer];
    }
    line->sent = clock_us();
}

void chat_hear(struct chat *chat, unsigned viewer, const char *text, time_us now)
{
    if (strncmp(text, opening, sizeof opening - 1) != 0)
        return;
    unsigned long number = strtoul(text + sizeof opening - 1, NULL, 10);
    if (number >= chat->count || !chat->lines[number].awaited[viewer])
        return;
    chat->lines[number].awaited[viewer] = false;
    chat->unheard--;
    histogram_add(&chat->latency, now - chat->lines[number].sent);
}
