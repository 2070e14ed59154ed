/* Skies, water and the day cycle, in LLSD notation. Viewers reject a setting whose number has the
 * wrong type, so every number is a real. */
#include "catalogue.h"
#include "ids.h"
#include "paint.h"

/* In an item's flags. */
enum setting_kind { SKY = 0, WATER = 1, DAY_CYCLE = 2 };

struct triple {
    float r, g, b;
};

struct mood {
    struct triple sunlight, ambient, blue_density, blue_horizon, cloud;
    float haze_density, haze_horizon, density_multiplier, distance_multiplier, stars;
};

/* clang-format off */
static const struct mood
    NIGHT = {{0.38f, 0.42f, 0.70f}, {0.27f, 0.31f, 0.44f}, {0.40f, 0.44f, 0.52f},
             {0.16f, 0.19f, 0.28f}, {0.20f, 0.21f, 0.25f}, 3.0f, 0.02f, 0.00030f, 0.1f, 400},
    TWILIGHT = {{0.75f, 0.62f, 0.85f}, {0.48f, 0.43f, 0.56f}, {0.22f, 0.42f, 0.74f},
                {0.17f, 0.21f, 0.31f}, {0.24f, 0.21f, 0.25f}, 1.2f, 0.10f, 0.00040f, 0.6f, 120},
    DAWN = {{2.30f, 2.20f, 2.25f}, {0.86f, 0.72f, 0.76f}, {0.16f, 0.42f, 0.82f},
            {0.20f, 0.30f, 0.42f}, {0.27f, 0.24f, 0.25f}, 0.6f, 0.16f, 0.00042f, 1.0f, 0},
    DAY = {{0.80f, 0.82f, 0.88f}, {1.00f, 1.00f, 1.02f}, {0.23f, 0.45f, 0.80f},
           {0.46f, 0.50f, 0.66f}, {0.43f, 0.43f, 0.43f}, 0.6f, 0.18f, 0.00018f, 0.8f, 0},
    DUSK = {{2.70f, 2.50f, 2.40f}, {0.98f, 0.78f, 0.74f}, {0.14f, 0.40f, 0.82f},
            {0.13f, 0.22f, 0.28f}, {0.27f, 0.23f, 0.22f}, 0.7f, 0.17f, 0.00046f, 1.0f, 0};
/* clang-format on */

enum hour {
    MIDNIGHT,
    FIRST_LIGHT,
    SUNRISE,
    MORNING,
    MIDDAY,
    AFTERNOON,
    SUNSET,
    LAST_LIGHT,
    HOUR_COUNT
};

/* The sun is up for four fifths of the cycle. The moon is opposite it. */
static const struct sky {
    const char *name;
    const struct mood *mood;
    float keyframe;
    float azimuth_degrees, elevation_degrees; /* of the sun; anticlockwise from the east */
} SKIES[HOUR_COUNT] = {
    [MIDNIGHT] = {"Midnight", &NIGHT, 0, 90, -60},
    [FIRST_LIGHT] = {"First Light", &TWILIGHT, 0.07f, 15, -12},
    [SUNRISE] = {"Sunrise", &DAWN, 0.12f, 0, 5},
    [MORNING] = {"Morning", &DAY, 0.26f, -30, 35},
    [MIDDAY] = {"Midday", &DAY, 0.5f, -90, 68},
    [AFTERNOON] = {"Afternoon", &DAY, 0.74f, -150, 35},
    [SUNSET] = {"Sunset", &DUSK, 0.88f, -180, 5},
    [LAST_LIGHT] = {"Last Light", &TWILIGHT, 0.93f, -195, -12},
};

/* The default sky, and those of the viewer's menu, which has two middays. */
static const struct preset {
    const char *id;
    enum hour hour;
    bool is_listed;
} PRESETS[] = {
    {"651510b8-5f4d-8991-1592-e7eeab2a5a06", AFTERNOON, true},
    {"01e41537-ff51-2f1f-8ef7-17e4df760bfb", SUNRISE, true},
    {"c46226b4-0e43-5a56-9708-d27ca1df3292", MIDDAY, true},
    {"6c83e853-e7f8-cad7-8ee6-5f31c453721c", MIDDAY, false},
    {"084e26cd-a900-28e8-08d0-64a9de5c15e2", SUNSET, true},
    {"8a01b97a-cb20-c1ea-ac63-f7ea84ad0090", MIDNIGHT, true},
};

#define AIR_LAYER(exp_term, exp_scale, constant_term)                                              \
    "'width':r0,'exp_term':r" exp_term ",'exp_scale':r" exp_scale                                  \
    ",'linear_term':r0,'constant_term':r" constant_term

/* clang-format off */
static const char EVERY_SKY[] =
    "'type':'sky','sun_id':u" ID_NULL ",'moon_id':u" ID_MOON ",'cloud_id':u" ID_CLOUDS ","
    "'bloom_id':u" ID_BLOOM ",'rainbow_id':u" ID_RAINBOW ",'halo_id':u" ID_HALO ","
    "'sun_scale':r1,'moon_scale':r1,'moon_brightness':r0.7,'sun_arc_radians':r0.00045,"
    "'cloud_pos_density1':[r0.5,r0.5,r0.9],'cloud_pos_density2':[r0.5,r0.5,r0.125],"
    "'cloud_scale':r0.42,'cloud_scroll_rate':[r0.2,r0.03],'cloud_shadow':r0.27,'cloud_variance':r0,"
    "'gamma':r1,'glow':[r5,r0.001,r-0.48],'max_y':r1600,'dome_offset':r0.96,'dome_radius':r15000,"
    "'planet_radius':r6360,'sky_bottom_radius':r6360,'sky_top_radius':r6420,"
    "'moisture_level':r0,'droplet_radius':r800,'ice_level':r0,"
    "'rayleigh_config':[{" AIR_LAYER("1", "-0.000125", "0") "}],"
    "'mie_config':[{" AIR_LAYER("1", "-0.000833", "0") ",'anisotropy':r0.8}],"
    "'absorption_config':[{" AIR_LAYER("0", "0", "1") "}]";

static const char SEA[] =
    "{'type':'water','name':'Sea','normal_map':u" ID_WAVES ","
    "'transparent_texture':u" ID_CLEAR_WATER ",'water_fog_color':[r0.02,r0.17,r0.25],"
    "'water_fog_density':r6,'underwater_fog_mod':r0.25,'blur_multiplier':r0.04,"
    "'fresnel_offset':r0.5,'fresnel_scale':r0.4,'normal_scale':[r2,r2,r2],'scale_above':r0.03,"
    "'scale_below':r0.2,'wave1_direction':[r0.9,r-0.4],'wave2_direction':[r0.8,r-1]}";
/* clang-format on */

static void print_triple(FILE *file, const char *key, struct triple value)
{
    fprintf(file, "'%s':[r%g,r%g,r%g],", key, (double)value.r, (double)value.g, (double)value.b);
}

/* The rotation that turns the X axis to that direction. */
static void print_direction(FILE *file, const char *key, float azimuth_degrees,
                            float elevation_degrees)
{
    const double turn = azimuth_degrees * TAU / 720, tilt = elevation_degrees * TAU / 720;
    fprintf(file, "'%s':[r%.5f,r%.5f,r%.5f,r%.5f],", key, sin(turn) * sin(tilt),
            -cos(turn) * sin(tilt), sin(turn) * cos(tilt), cos(turn) * cos(tilt));
}

static void print_sky(FILE *file, const struct sky *sky)
{
    const struct mood *mood = sky->mood;
    fprintf(file, "{'name':'%s','star_brightness':r%g,", sky->name, (double)mood->stars);
    print_direction(file, "sun_rotation", sky->azimuth_degrees, sky->elevation_degrees);
    print_direction(file, "moon_rotation", sky->azimuth_degrees + 180, -sky->elevation_degrees);
    print_triple(file, "sunlight_color", mood->sunlight);
    print_triple(file, "cloud_color", mood->cloud);
    fputs("'legacy_haze':{", file);
    print_triple(file, "ambient", mood->ambient);
    print_triple(file, "blue_density", mood->blue_density);
    print_triple(file, "blue_horizon", mood->blue_horizon);
    fprintf(file,
            "'haze_density':r%g,'haze_horizon':r%g,'density_multiplier':r%g,"
            "'distance_multiplier':r%g},%s}",
            (double)mood->haze_density, (double)mood->haze_horizon,
            (double)mood->density_multiplier, (double)mood->distance_multiplier, EVERY_SKY);
}

/* Track 0 is the water, track 1 the sky at ground level, and the rest are skies higher up. */
static void print_day(FILE *file)
{
    fprintf(file, "{'type':'daycycle','name':'Default Day','frames':{'Sea':%s", SEA);
    for (size_t i = 0; i < HOUR_COUNT; i++) {
        fprintf(file, ",'%s':", SKIES[i].name);
        print_sky(file, &SKIES[i]);
    }
    fputs("},'tracks':[[{'key_keyframe':r0,'key_name':'Sea'}],[", file);
    for (size_t i = 0; i < HOUR_COUNT; i++)
        fprintf(file, "%s{'key_keyframe':r%g,'key_name':'%s'}", i ? "," : "",
                (double)SKIES[i].keyframe, SKIES[i].name);
    fputs("],[],[],[]]}", file);
}

static FILE *open_setting(struct draft *draft)
{
    draft_open(draft);
    fputs("<? llsd/notation ?>\n", draft->file);
    return draft->file;
}

void add_settings(void)
{
    struct draft draft;
    print_day(open_setting(&draft));
    catalogue_add_draft(ID_DEFAULT_DAY, ASSET_SETTINGS, &draft,
                        (struct listing){.name = "Default Day", .flags = DAY_CYCLE});
    fputs(SEA, open_setting(&draft));
    catalogue_add_draft("59d1a851-47e7-0e5f-1ed7-6b715154f41a", ASSET_SETTINGS, &draft,
                        (struct listing){.name = "Sea", .flags = WATER});
    for (size_t i = 0; i < COUNT_OF(PRESETS); i++) {
        const struct sky *sky = &SKIES[PRESETS[i].hour];
        print_sky(open_setting(&draft), sky);
        catalogue_add_draft(
            PRESETS[i].id, ASSET_SETTINGS, &draft,
            (struct listing){.name = PRESETS[i].is_listed ? sky->name : NULL, .flags = SKY});
    }
}
