/* The assets and library items made so far, and the parts of the program that make them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* The protocol's numbers. */
enum asset_type {
    ASSET_TEXTURE = 0,
    ASSET_CLOTHING = 5,
    ASSET_NOTECARD = 7,
    ASSET_BODY_PART = 13,
    ASSET_SETTINGS = 56,
    ASSET_MATERIAL = 57,
};

/* An asset's library item, if it has a name. The item's id is made from the asset's. */
struct listing {
    const char *name;
    uint32_t flags;
    bool is_in_default_outfit;
};

/* Bytes that are written to `file`, and then added. */
struct draft {
    FILE *file;
    char *text;
    size_t size;
};

void draft_open(struct draft *draft);
/* Closes the draft. `id` and the listing's name are constants. */
void catalogue_add_draft(const char *id, enum asset_type type, struct draft *draft,
                         struct listing listing);

/* The definitions of server/content/content.h. */
void catalogue_print(FILE *source);
void print_id(FILE *source, const char *id);

/* Ends the program unless `condition` holds. */
void require(bool condition, const char *what);

void add_textures(void);
void add_wearables(void);
void add_settings(void);
void add_documents(void);
void print_default_look(FILE *source);
