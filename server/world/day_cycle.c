/* Builds a day cycle keyframe by keyframe, so that only checked frames that are in use get in.
 * Ranges are left to viewers, which clamp them. */
#include "world/day_cycle.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* A frame holds arrays of maps of numbers, and nothing deeper. */
enum { MAX_FRAME_DEPTH = 3 };

struct member {
    const char *key;
    lludp_llsd_type type;
};

/* A viewer discards a frame that lacks one of these. */
static const struct member SKY_MEMBERS[] = {
    {"bloom_id", LLUDP_LLSD_UUID},
    {"cloud_color", LLUDP_LLSD_ARRAY},
    {"cloud_pos_density1", LLUDP_LLSD_ARRAY},
    {"cloud_pos_density2", LLUDP_LLSD_ARRAY},
    {"cloud_scale", LLUDP_LLSD_REAL},
    {"cloud_scroll_rate", LLUDP_LLSD_ARRAY},
    {"cloud_shadow", LLUDP_LLSD_REAL},
    {"gamma", LLUDP_LLSD_REAL},
    {"glow", LLUDP_LLSD_ARRAY},
    {"max_y", LLUDP_LLSD_REAL},
    {"moon_rotation", LLUDP_LLSD_ARRAY},
    {"star_brightness", LLUDP_LLSD_REAL},
    {"sunlight_color", LLUDP_LLSD_ARRAY},
    {"sun_rotation", LLUDP_LLSD_ARRAY},
    {"planet_radius", LLUDP_LLSD_REAL},
    {"sky_bottom_radius", LLUDP_LLSD_REAL},
    {"sky_top_radius", LLUDP_LLSD_REAL},
    {"sun_arc_radians", LLUDP_LLSD_REAL},
    {"rayleigh_config", LLUDP_LLSD_ARRAY},
    {"absorption_config", LLUDP_LLSD_ARRAY},
    {"mie_config", LLUDP_LLSD_ARRAY},
    {0},
};

static const struct member WATER_MEMBERS[] = {
    {"blur_multiplier", LLUDP_LLSD_REAL},
    {"water_fog_color", LLUDP_LLSD_ARRAY},
    {"water_fog_density", LLUDP_LLSD_REAL},
    {"underwater_fog_mod", LLUDP_LLSD_REAL},
    {"fresnel_offset", LLUDP_LLSD_REAL},
    {"fresnel_scale", LLUDP_LLSD_REAL},
    {"normal_map", LLUDP_LLSD_UUID},
    {"normal_scale", LLUDP_LLSD_ARRAY},
    {"scale_above", LLUDP_LLSD_REAL},
    {"scale_below", LLUDP_LLSD_REAL},
    {"wave1_direction", LLUDP_LLSD_ARRAY},
    {"wave2_direction", LLUDP_LLSD_ARRAY},
    {0},
};

static bool has_type(const lludp_llsd *setting, const char *type)
{
    return strcmp(lludp_llsd_as_string(lludp_llsd_get(setting, "type")), type) == 0;
}

/* Viewers read numbers as floats, from strings too. */
static bool is_sound(const lludp_llsd *value, int depth_left)
{
    if (lludp_llsd_count(value) > 0 && depth_left == 0)
        return false;
    for (size_t i = 0; i < lludp_llsd_count(value); i++) {
        const lludp_llsd *part = lludp_llsd_at(value, i);
        const bool is_number = lludp_llsd_type_of(part) == LLUDP_LLSD_REAL ||
                               lludp_llsd_type_of(value) == LLUDP_LLSD_ARRAY;
        if ((is_number && !(fabs(lludp_llsd_as_real(part)) <= FLT_MAX)) ||
            !is_sound(part, depth_left - 1))
            return false;
    }
    return true;
}

static bool check_frame(const lludp_llsd *frame, int track, struct error *error)
{
    const bool is_water = track == DAY_WATER_TRACK;
    const char *type = is_water ? "water" : "sky";
    if (!has_type(frame, type))
        return error_set_kind(error, ERROR_REFUSED, "track %d takes only %s settings", track, type);
    for (const struct member *member = is_water ? WATER_MEMBERS : SKY_MEMBERS; member->key;
         member++) {
        if (lludp_llsd_type_of(lludp_llsd_get(frame, member->key)) != member->type)
            return error_set_kind(error, ERROR_REFUSED, "a %s setting has no proper %s", type,
                                  member->key);
    }
    return is_sound(frame, MAX_FRAME_DEPTH) ||
           error_set_kind(error, ERROR_REFUSED,
                          "a %s setting is nested too deep, or has a number that is not finite",
                          type);
}

static lludp_llsd *copy_frame(const lludp_llsd *frame, struct error *error)
{
    char *bytes = NULL;
    size_t size = 0;
    lludp_llsd *copy = NULL;
    const bool is_written =
        lludp_llsd_format(LLUDP_LLSD_AS_BINARY, frame, &bytes, &size) == LLUDP_OK;
    if (is_written && size > DAY_MAX_FRAME_BYTES)
        error_set_kind(error, ERROR_REFUSED, "a sky or water setting is larger than %d KiB",
                       DAY_MAX_FRAME_BYTES >> 10);
    else if (!is_written ||
             lludp_llsd_parse(LLUDP_LLSD_AS_BINARY, (lludp_bytes){(uint8_t *)bytes, size}, &copy) !=
                 LLUDP_OK)
        error_no_memory(error);
    free(bytes);
    return copy;
}

/* The track that is being filled. */
struct filling {
    lludp_llsd *frames, *keyframes;
    int track;
};

static bool add_keyframe(const struct filling *filling, double time, const lludp_llsd *frame,
                         struct error *error)
{
    if (!(time >= 0 && time <= 1))
        return error_set_kind(error, ERROR_REFUSED, "a keyframe's time is not between 0 and 1");
    lludp_llsd *copy = check_frame(frame, filling->track, error) ? copy_frame(frame, error) : NULL;
    if (!copy)
        return false;
    char name[40];
    snprintf(name, sizeof name, "%d.%zu", filling->track, lludp_llsd_count(filling->keyframes));
    lludp_llsd_set(filling->frames, name, copy);
    lludp_llsd *keyframe = lludp_llsd_append(filling->keyframes, lludp_llsd_map());
    lludp_llsd_set(keyframe, "key_keyframe", lludp_llsd_real(time));
    lludp_llsd_set(keyframe, "key_name", lludp_llsd_string(name));
    return true;
}

static const lludp_llsd *keyframes_of(const lludp_llsd *day, int track)
{
    return lludp_llsd_at(lludp_llsd_get(day, "tracks"), (size_t)track);
}

static bool add_track(const struct filling *filling, const lludp_llsd *day, int track,
                      struct error *error)
{
    const lludp_llsd *keyframes = keyframes_of(day, track);
    const size_t count = lludp_llsd_count(keyframes);
    if (count == 0 && filling->track <= DAY_GROUND_TRACK)
        return error_set_kind(error, ERROR_REFUSED,
                              "a day cycle needs water, and a sky at ground level");
    if (count > DAY_MAX_KEYFRAMES)
        return error_set_kind(error, ERROR_REFUSED, "a track can have at most %d keyframes",
                              DAY_MAX_KEYFRAMES);
    for (size_t i = 0; i < count; i++) {
        const lludp_llsd *keyframe = lludp_llsd_at(keyframes, i);
        const char *name = lludp_llsd_as_string(lludp_llsd_get(keyframe, "key_name"));
        if (!add_keyframe(filling, lludp_llsd_as_real(lludp_llsd_get(keyframe, "key_keyframe")),
                          lludp_llsd_get(lludp_llsd_get(day, "frames"), name), error))
            return false;
    }
    return true;
}

static bool fill_track(const struct filling *filling, const lludp_llsd *day,
                       const lludp_llsd *setting, int wanted, struct error *error)
{
    const int track = filling->track;
    if (wanted == DAY_EVERY_TRACK)
        return add_track(filling, setting, track, error);
    if (wanted != track)
        return add_track(filling, day, track, error);
    if (!has_type(setting, "daycycle"))
        return add_keyframe(filling, 0, setting, error);
    /* Most cycles have one sky, which is then the one that is meant. */
    const bool has_none =
        track > DAY_GROUND_TRACK && !lludp_llsd_count(keyframes_of(setting, track));
    return add_track(filling, setting, has_none ? DAY_GROUND_TRACK : track, error);
}

lludp_llsd *day_cycle_compose(const lludp_llsd *day, const lludp_llsd *setting, int track,
                              struct error *error)
{
    if (track == DAY_EVERY_TRACK && has_type(setting, "water"))
        track = DAY_WATER_TRACK;
    if (track == DAY_EVERY_TRACK && has_type(setting, "sky"))
        track = DAY_GROUND_TRACK;

    lludp_llsd *composed = lludp_llsd_map();
    lludp_llsd_set(composed, "type", lludp_llsd_string("daycycle"));
    lludp_llsd *frames = lludp_llsd_set(composed, "frames", lludp_llsd_map());
    lludp_llsd *tracks = lludp_llsd_set(composed, "tracks", lludp_llsd_array());
    bool is_filled = composed || error_no_memory(error);
    for (int each = 0; is_filled && each < DAY_TRACK_COUNT; each++) {
        const struct filling filling = {frames, lludp_llsd_append(tracks, lludp_llsd_array()),
                                        each};
        is_filled = fill_track(&filling, day, setting, track, error);
    }
    if (is_filled)
        return composed;
    lludp_llsd_free(composed);
    return NULL;
}
