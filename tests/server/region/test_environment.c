/* Day cycles: the built-in one beside OpenSimulator's, and what a change may hold. */
#include "region/environment.h"

#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "content/content.h"
#include "grid/assets.h"
#include "server/scratch.h"
#include "support/http_message.h"

static const lludp_llsd *track_of(const lludp_llsd *day, size_t track)
{
    return lludp_llsd_at(lludp_llsd_get(day, "tracks"), track);
}

static const lludp_llsd *frame_of(const lludp_llsd *day, size_t track, size_t index)
{
    const lludp_llsd *name = lludp_llsd_get(lludp_llsd_at(track_of(day, track), index), "key_name");
    return lludp_llsd_get(lludp_llsd_get(day, "frames"), lludp_llsd_as_string(name));
}

static void assert_same_shape(const lludp_llsd *ours, const lludp_llsd *theirs)
{
    assert_int_equal(lludp_llsd_type_of(ours), lludp_llsd_type_of(theirs));
    if (lludp_llsd_type_of(theirs) == LLUDP_LLSD_ARRAY)
        assert_same_shape(lludp_llsd_at(ours, 0), lludp_llsd_at(theirs, 0));
    for (size_t i = 0; lludp_llsd_type_of(theirs) == LLUDP_LLSD_MAP && i < lludp_llsd_count(theirs);
         i++)
        assert_same_shape(lludp_llsd_get(ours, lludp_llsd_key_at(theirs, i)),
                          lludp_llsd_at(theirs, i));
}

static void the_default_day_has_all_that_a_recorded_one_has_and_that_is_accepted(void **state)
{
    struct scratch *scratch = *state;
    struct capture capture = capture_load_or_skip("viewer-login-cold");
    lludp_llsd *reply =
        environment_parse(captured_reply(&capture, "day_cycle", 0), &scratch->error);
    const lludp_llsd *recorded = lludp_llsd_get(reply, "environment");
    const lludp_llsd *theirs = lludp_llsd_get(recorded, "day_cycle");
    assert_non_null(theirs);
    struct environment ours;
    assert_succeeds(scratch, environment_default(&ours, &scratch->error));
    for (size_t track = DAY_WATER_TRACK; track <= DAY_GROUND_TRACK; track++) {
        assert_true(lludp_llsd_count(track_of(ours.day, track)) > 0);
        for (size_t i = 0; i < lludp_llsd_count(track_of(ours.day, track)); i++)
            assert_same_shape(frame_of(ours.day, track, i), frame_of(theirs, track, 0));
    }

    assert_succeeds(scratch, environment_change(scratch->db, &ours, recorded, DAY_EVERY_TRACK,
                                                &scratch->error));
    assert_int_equal(ours.day_offset_s, 57600);
    assert_string_equal(lludp_llsd_as_string(lludp_llsd_get(ours.day, "name")), "Default");
    environment_free(&ours);
    lludp_llsd_free(reply);
    capture_free(&capture);
}

/* The height of the X axis after a rotation. */
static double height_of(const lludp_llsd *rotation)
{
    double part[4];
    for (size_t i = 0; i < 4; i++)
        part[i] = lludp_llsd_as_real(lludp_llsd_at(rotation, i));
    assert_true(fabs(hypot(hypot(part[0], part[1]), hypot(part[2], part[3])) - 1) < 1e-4);
    return 2 * (part[0] * part[2] - part[3] * part[1]);
}

static void either_the_sun_or_the_moon_is_up_and_at_noon_the_sun(void **state)
{
    struct scratch *scratch = *state;
    struct environment environment;
    assert_succeeds(scratch, environment_default(&environment, &scratch->error));
    const lludp_llsd *keyframes = track_of(environment.day, DAY_GROUND_TRACK);
    for (size_t i = 0; i < lludp_llsd_count(keyframes); i++) {
        const lludp_llsd *sky = frame_of(environment.day, DAY_GROUND_TRACK, i);
        const double sun = height_of(lludp_llsd_get(sky, "sun_rotation"));
        const double time =
            lludp_llsd_as_real(lludp_llsd_get(lludp_llsd_at(keyframes, i), "key_keyframe"));
        assert_true(sun * height_of(lludp_llsd_get(sky, "moon_rotation")) < 0);
        assert_int_equal(sun > 0, time > 0.1 && time < 0.9);
    }
    environment_free(&environment);
}

static void every_built_in_setting_can_be_applied(void **state)
{
    struct scratch *scratch = *state;
    struct environment environment;
    assert_succeeds(scratch, environment_default(&environment, &scratch->error));
    for (size_t i = 0; i < CONTENT_ASSET_COUNT; i++) {
        lludp_llsd *change = lludp_llsd_map();
        lludp_llsd_set(change, "day_asset", lludp_llsd_uuid(CONTENT_ASSETS[i].id));
        assert_int_equal(
            environment_change(scratch->db, &environment, change, DAY_EVERY_TRACK, &scratch->error),
            CONTENT_ASSETS[i].type == ASSET_SETTINGS);
        lludp_llsd_free(change);
    }
    environment_free(&environment);
}

/* The default day's text, as a change, with the first `old` replaced by `count` times `new`. */
static void assert_spoilt(struct scratch *scratch, const char *old, const char *new, size_t count,
                          const char *words)
{
    const lludp_bytes bytes = content_find(CONTENT_DEFAULT_DAY)->bytes;
    const uint8_t *start = memchr(bytes.data, '{', bytes.size), *end = bytes.data + bytes.size;
    const uint8_t *found = memmem(bytes.data, bytes.size, old, strlen(old));
    assert_true(start && found);
    struct buffer text = {0};
    buffer_append_text(&text, "{'day_cycle':");
    buffer_append(&text, start, (size_t)(found - start));
    while (count-- > 0)
        buffer_append_text(&text, new);
    buffer_append(&text, found + strlen(old), (size_t)(end - found) - strlen(old));
    buffer_append_text(&text, "}");

    lludp_llsd *change = environment_parse(buffer_bytes(&text), &scratch->error);
    assert_non_null(change);
    struct environment environment;
    assert_succeeds(scratch, environment_default(&environment, &scratch->error));
    assert_fails(
        scratch,
        environment_change(scratch->db, &environment, change, DAY_EVERY_TRACK, &scratch->error),
        ERROR_REFUSED, words);
    environment_free(&environment);
    lludp_llsd_free(change);
    buffer_free(&text);
}

static void a_cycle_that_would_upset_viewers_is_refused(void **state)
{
    struct scratch *scratch = *state;
    const char *midnight = "{'key_keyframe':r0,'key_name':'Midnight'},";
    assert_spoilt(scratch, "'gamma':r1,", "", 1, "gamma");
    assert_spoilt(scratch, "'gamma':r1", "'gamma':i1", 1, "gamma");
    assert_spoilt(scratch, "'gamma':r1", "'gamma':r1e300", 1, "not finite");
    assert_spoilt(scratch, "'glow':[r5", "'glow':['1e300'", 1, "not finite");
    assert_spoilt(scratch, "'glow':[r5", "'glow':[[[[r5]]]", 1, "too deep");
    assert_spoilt(scratch, "r5,", "r5,", DAY_MAX_FRAME_BYTES / 8, "larger than");
    assert_spoilt(scratch, "'key_name':'Sea'", "'key_name':'Midday'", 1, "only water");
    assert_spoilt(scratch, "'key_name':'Midday'", "'key_name':'Noon'", 1, "only sky");
    assert_spoilt(scratch, "{'key_keyframe':r0,'key_name':'Sea'}", "", 1, "needs water");
    assert_spoilt(scratch, "'key_keyframe':r0.5", "'key_keyframe':r1.5", 1, "between 0 and 1");
    assert_spoilt(scratch, midnight, midnight, DAY_MAX_KEYFRAMES, "at most 56");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WORLD_TEST(the_default_day_has_all_that_a_recorded_one_has_and_that_is_accepted),
        FOLDER_TEST(either_the_sun_or_the_moon_is_up_and_at_noon_the_sun),
        WORLD_TEST(every_built_in_setting_can_be_applied),
        WORLD_TEST(a_cycle_that_would_upset_viewers_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
