/* Body parts and clothes, and the visual parameters of the default outfit. */
#include <math.h>

#include "catalogue.h"
#include "ids.h"
#include "paint.h"
#include "parameters.h"

enum { MAX_CHOICES = 12, MAX_SLOTS = 3 };

/* The ids of the parameters that are set here. */
enum {
    BODY_HEIGHT = 33,
    BODY_THICKNESS = 34,
    HIP_WIDTH = 37,
    MALE = 80,
    EYE_COLOUR = 99,
    RED_SKIN = 110,
    PIGMENT = 111,
    RED_HAIR = 113,
    BLONDE_HAIR = 114,
    WHITE_HAIR = 115,
    ROSY_CHEEKS = 116,
    PINK_LIPS = 117,
    EYEBROW_SIZE = 119,
    FRONT_FRINGE = 130,
    HAIR_FRONT = 133,
    HAIR_SIDES = 134,
    HAIR_BACK = 135,
    BIG_HAIR_TOP = 182,
    SHOE_HEIGHT = 616,
    BODY_FAT = 637,
    MOUTH_CORNER = 659,
    LEG_LENGTH = 692,
    HAIR_VOLUME = 763,
    SLEEVE_LENGTH = 800,
    SHIRT_RED = 803,
    SHIRT_GREEN = 804,
    SHIRT_BLUE = 805,
    PANTS_RED = 806,
    PANTS_GREEN = 807,
    PANTS_BLUE = 808,
    SHOES_RED = 812,
    SHOES_GREEN = 813,
    PANTS_LENGTH = 815,
    LOOSE_PANTS = 816,
    SHOES_BLUE = 817,
    LOOSE_SHIRT = 828,
};

struct choice {
    int parameter_id;
    float weight;
};

/* EXPANDED lets one macro supply all three parts of a colour. */
/* clang-format off */
#define SHIRT_OF(sleeve, r, g, b) SHIRT, {{SHIRT_RED, r}, {SHIRT_GREEN, g}, {SHIRT_BLUE, b}, \
    {SLEEVE_LENGTH, sleeve}, {LOOSE_SHIRT, 0.2f}}
#define PANTS_OF(length, r, g, b) PANTS, {{PANTS_RED, r}, {PANTS_GREEN, g}, {PANTS_BLUE, b}, \
    {PANTS_LENGTH, length}, {LOOSE_PANTS, 0.25f}}
#define SHOES_OF(r, g, b) SHOES, {{SHOES_RED, r}, {SHOES_GREEN, g}, {SHOES_BLUE, b}, \
    {SHOE_HEIGHT, 0.2f}}
#define SKIN_OF(pigment) SKIN, {{PIGMENT, pigment}, {RED_SKIN, 0.02f}, {ROSY_CHEEKS, 0.2f}, \
    {PINK_LIPS, 0.35f}}
#define SHORT_HAIR {FRONT_FRINGE, 0.25f}, {HAIR_FRONT, 0.15f}, {HAIR_SIDES, 0.2f}, \
    {HAIR_BACK, 0.25f}, {HAIR_VOLUME, 0.3f}, {BIG_HAIR_TOP, 0.2f}
#define EXPANDED(macro, ...) macro(__VA_ARGS__)
/* clang-format on */

static const struct wearable {
    const char *id, *name;
    bool is_default;
    enum wearable_type type;
    struct choice choices[MAX_CHOICES];
} WEARABLES[] = {
    {OWN_ID("0301"),
     "Female Shape",
     true,
     SHAPE,
     {{BODY_HEIGHT, -0.3f}, {BODY_FAT, 0.08f}, {MOUTH_CORNER, 0.62f}, {LEG_LENGTH, 0.2f}}},
    {OWN_ID("0302"),
     "Male Shape",
     false,
     SHAPE,
     {{MALE, 1},
      {BODY_HEIGHT, -0.8f},
      {BODY_THICKNESS, 0.1f},
      {HIP_WIDTH, -0.3f},
      {MOUTH_CORNER, 0.58f}}},
    {OWN_ID("0311"), "Tan Skin", true, SKIN_OF(0.25f)},
    {OWN_ID("0312"), "Fair Skin", false, SKIN_OF(0.08f)},
    {OWN_ID("0313"), "Brown Skin", false, SKIN_OF(0.5f)},
    {OWN_ID("0314"), "Dark Skin", false, SKIN_OF(0.66f)},
    {OWN_ID("0321"), "Brown Hair", true, HAIR, {{BLONDE_HAIR, 0.48f}, {EYEBROW_SIZE, 0.4f}}},
    {OWN_ID("0322"), "Blonde Hair", false, HAIR, {{BLONDE_HAIR, 0.88f}, {EYEBROW_SIZE, 0.4f}}},
    {OWN_ID("0323"), "Red Hair", false, HAIR, {{BLONDE_HAIR, 0.4f}, {RED_HAIR, 0.8f}}},
    {OWN_ID("0324"), "Short Black Hair", false, HAIR, {{BLONDE_HAIR, 0.12f}, SHORT_HAIR}},
    {OWN_ID("0325"),
     "Short Grey Hair",
     false,
     HAIR,
     {{BLONDE_HAIR, 0.1f}, {WHITE_HAIR, 0.7f}, SHORT_HAIR}},
    {OWN_ID("0331"), "Brown Eyes", true, EYES, {{EYE_COLOUR, 0.13f}}},
    {OWN_ID("0332"), "Green Eyes", false, EYES, {{EYE_COLOUR, 0.28f}}},
    {OWN_ID("0333"), "Blue Eyes", false, EYES, {{EYE_COLOUR, 0.43f}}},
    {OWN_ID("0401"), "Teal Shirt", true, EXPANDED(SHIRT_OF, 0.89f, DEFAULT_SHIRT_RGB)},
    {OWN_ID("0402"), "White Shirt", false, SHIRT_OF(0.89f, 0.97f, 0.96f, 0.93f)},
    {OWN_ID("0403"), "Red T-Shirt", false, SHIRT_OF(0.3f, 0.72f, 0.2f, 0.18f)},
    {OWN_ID("0404"), "Yellow T-Shirt", false, SHIRT_OF(0.3f, 0.92f, 0.74f, 0.26f)},
    {OWN_ID("0411"), "Navy Pants", true, EXPANDED(PANTS_OF, 0.95f, DEFAULT_PANTS_RGB)},
    {OWN_ID("0412"), "Charcoal Pants", false, PANTS_OF(0.95f, 0.2f, 0.2f, 0.21f)},
    {OWN_ID("0413"), "Khaki Shorts", false, PANTS_OF(0.42f, 0.68f, 0.6f, 0.43f)},
    {OWN_ID("0421"), "Brown Shoes", true, EXPANDED(SHOES_OF, DEFAULT_SHOES_RGB)},
    {OWN_ID("0422"), "Black Shoes", false, SHOES_OF(0.09f, 0.09f, 0.1f)},
    {OWN_ID("0423"), "White Shoes", false, SHOES_OF(0.92f, 0.92f, 0.9f)},
};

/* With its slots unset, a skin is drawn from the viewer's own layers. */
static const struct covering {
    const char *texture_id;
    int slot_count, slots[MAX_SLOTS];
} COVERINGS[] = {
    [SKIN] = {ID_UNSET, 3, {0, 5, 6}}, [HAIR] = {ID_HAIR, 1, {4}},   [EYES] = {ID_IRIS, 1, {3}},
    [SHIRT] = {ID_CLOTH, 1, {1}},      [PANTS] = {ID_CLOTH, 1, {2}}, [SHOES] = {ID_WHITE, 1, {7}},
};

static const struct bake {
    int slot;
    const char *id;
} BAKES[] = {{8, ID_HEAD_BAKE},
             {9, ID_UPPER_BAKE},
             {10, ID_LOWER_BAKE},
             {11, ID_EYES_BAKE},
             {20, ID_HAIR_BAKE}};

static float weight_of(const struct wearable *wearable, const struct parameter *parameter)
{
    for (size_t i = 0; i < MAX_CHOICES; i++) {
        if (wearable->choices[i].parameter_id == parameter->id)
            return wearable->choices[i].weight;
    }
    return parameter->usual;
}

static void print_wearable(FILE *file, const struct wearable *wearable)
{
    fprintf(file,
            "LLWearable version 22\n%s\n\n\tpermissions 0\n\t{\n"
            "\t\tbase_mask\t7fffffff\n\t\towner_mask\t7fffffff\n\t\tgroup_mask\t00000000\n"
            "\t\teveryone_mask\t00000000\n\t\tnext_owner_mask\t7fffffff\n"
            "\t\tcreator_id\t" ID_LIBRARY_OWNER "\n\t\towner_id\t" ID_LIBRARY_OWNER "\n"
            "\t\tlast_owner_id\t" ID_NULL "\n\t\tgroup_id\t" ID_NULL "\n\t}\n"
            "\tsale_info\t0\n\t{\n\t\tsale_type\tnot\n\t\tsale_price\t0\n\t}\ntype %d\n",
            wearable->name, wearable->type);

    int count = 0;
    for (size_t i = 0; i < PARAMETER_COUNT; i++)
        count += PARAMETERS[i].wearable == wearable->type;
    fprintf(file, "parameters %d\n", count);
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        if (PARAMETERS[i].wearable == wearable->type)
            fprintf(file, "%d %g\n", PARAMETERS[i].id, (double)weight_of(wearable, &PARAMETERS[i]));
    }

    const struct covering *covering = &COVERINGS[wearable->type];
    fprintf(file, "textures %d\n", covering->slot_count);
    for (int i = 0; i < covering->slot_count; i++)
        fprintf(file, "%d %s\n", covering->slots[i], covering->texture_id);
}

void add_wearables(void)
{
    for (size_t i = 0; i < COUNT_OF(WEARABLES); i++) {
        const struct wearable *wearable = &WEARABLES[i];
        struct draft draft;
        draft_open(&draft);
        print_wearable(draft.file, wearable);
        catalogue_add_draft(
            wearable->id, wearable->type <= EYES ? ASSET_BODY_PART : ASSET_CLOTHING, &draft,
            (struct listing){wearable->name, (uint32_t)wearable->type, wearable->is_default});
    }
}

static float default_weight(const struct parameter *parameter)
{
    for (size_t i = 0; i < COUNT_OF(WEARABLES); i++) {
        if (WEARABLES[i].is_default && WEARABLES[i].type == parameter->wearable)
            return weight_of(&WEARABLES[i], parameter);
    }
    return parameter->usual;
}

/* A weight becomes a byte by rounding down, as in viewers. */
void print_default_look(FILE *source)
{
    fputs("const struct content_look CONTENT_DEFAULT_LOOK = {{", source);
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        const struct parameter *parameter = &PARAMETERS[i];
        const float share =
            (default_weight(parameter) - parameter->low) / (parameter->high - parameter->low);
        fprintf(source, "%d,", (int)floorf(share * UINT8_MAX));
    }
    fputs("}, {", source);
    for (size_t i = 0; i < COUNT_OF(BAKES); i++) {
        fprintf(source, "{%d, ", BAKES[i].slot);
        print_id(source, BAKES[i].id);
        fputs("},", source);
    }
    fputs("}};\n", source);
}
