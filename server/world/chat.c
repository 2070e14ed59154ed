/* Local chat. */
#include "world/chat.h"

#include "base/text.h"

/* By type; 0 for those that a viewer may not send. */
static const uint8_t RANGES_M[] = {
    [CHAT_WHISPER] = CHAT_WHISPER_RANGE_M,    [CHAT_SAY] = CHAT_SAY_RANGE_M,
    [CHAT_SHOUT] = CHAT_SHOUT_RANGE_M,        [CHAT_TYPING_STARTED] = CHAT_SAY_RANGE_M,
    [CHAT_TYPING_STOPPED] = CHAT_SAY_RANGE_M,
};

bool chat_compose(uint8_t type, int32_t channel, const char *text, lludp_vec3 origin,
                  struct chat_line *line)
{
    if (type >= sizeof RANGES_M || !RANGES_M[type])
        return false;
    bool is_typing = type == CHAT_TYPING_STARTED || type == CHAT_TYPING_STOPPED;
    bool is_debug = channel == CHAT_DEBUG_CHANNEL && !is_typing;
    if (channel != CHAT_PUBLIC_CHANNEL && !is_debug)
        return false;

    line->type = is_debug ? CHAT_DEBUG : (enum chat_type)type;
    line->origin = origin;
    line->range_m = RANGES_M[type];
    text_copy(line->text, sizeof line->text, is_typing ? "" : text);
    return is_typing || line->text[0];
}

bool chat_reaches(const struct chat_line *line, lludp_vec3 listener)
{
    float x = listener.x - line->origin.x;
    float y = listener.y - line->origin.y;
    float z = listener.z - line->origin.z;
    return x * x + y * y + z * z <= line->range_m * line->range_m;
}

bool chat_spend(struct allowance *allowance, lludp_time_ms now)
{
    return allowance_spend(allowance, CHAT_BURST_LINES, CHAT_LINES_PER_S, now);
}
