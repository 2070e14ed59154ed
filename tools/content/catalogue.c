/* Collects the assets, and prints them as C. */
#include "catalogue.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ASSETS = 256, ID_LENGTH = 36, BYTES_PER_LINE = 256 };

static struct entry {
    const char *id;
    enum asset_type type;
    uint8_t *bytes;
    size_t size;
    struct listing listing;
} entries[MAX_ASSETS];
static size_t entry_count;

static const struct shelf {
    const char *folder;
    int inventory_type;
} SHELVES[] = {
    [ASSET_TEXTURE] = {"Textures", 0},       [ASSET_CLOTHING] = {"Clothing", 18},
    [ASSET_NOTECARD] = {"Notecards", 7},     [ASSET_BODY_PART] = {"Body Parts", 18},
    [ASSET_SETTINGS] = {"Environments", 25}, [ASSET_MATERIAL] = {"Materials", 26},
};

void require(bool condition, const char *what)
{
    if (condition)
        return;
    fprintf(stderr, "cannot make the built-in content: %s\n", what);
    exit(EXIT_FAILURE);
}

void draft_open(struct draft *draft)
{
    draft->file = open_memstream(&draft->text, &draft->size);
    require(draft->file, "out of memory");
}

void catalogue_add_draft(const char *id, enum asset_type type, struct draft *draft,
                         struct listing listing)
{
    require(fclose(draft->file) == 0, "out of memory");
    require(entry_count < MAX_ASSETS, "there are too many assets; raise MAX_ASSETS");
    require(strlen(id) == ID_LENGTH, "an id is malformed");
    entries[entry_count++] = (struct entry){id, type, (uint8_t *)draft->text, draft->size, listing};
}

void print_id(FILE *source, const char *id)
{
    fputs("{{", source);
    for (; *id; id += 2) {
        id += *id == '-';
        fprintf(source, "0x%.2s,", id);
    }
    fputs("}}", source);
}

/* Compilers read a string many times faster than a list of numbers. */
static void print_bytes(FILE *source, size_t index)
{
    fprintf(source, "static const uint8_t BYTES_%zu[] = \"", index);
    for (size_t i = 0; i < entries[index].size; i++)
        fprintf(source, "\\%o%s", entries[index].bytes[i],
                (i + 1) % BYTES_PER_LINE ? "" : "\"\n\"");
    fputs("\";\n", source);
}

static void print_item(FILE *source, const struct entry *entry)
{
    char item_id[ID_LENGTH + 1];
    snprintf(item_id, sizeof item_id, "4974656d%s", strchr(entry->id, '-'));
    const struct shelf *shelf = &SHELVES[entry->type];
    fprintf(source, "{\"%s\", \"%s\", ", shelf->folder, entry->listing.name);
    print_id(source, item_id);
    fputs(", ", source);
    print_id(source, entry->id);
    fprintf(source, ", %d, %d, %u, %d},\n", entry->type, shelf->inventory_type,
            entry->listing.flags, entry->listing.is_in_default_outfit);
}

static int compare_ids(const void *a, const void *b)
{
    return strcmp(((const struct entry *)a)->id, ((const struct entry *)b)->id);
}

void catalogue_print(FILE *source)
{
    qsort(entries, entry_count, sizeof *entries, compare_ids);
    for (size_t i = 0; i < entry_count; i++) {
        require(i == 0 || compare_ids(&entries[i - 1], &entries[i]) < 0, "two assets share an id");
        print_bytes(source, i);
    }

    fputs("const struct content_asset CONTENT_ASSETS[] = {\n", source);
    for (size_t i = 0; i < entry_count; i++) {
        fputc('{', source);
        print_id(source, entries[i].id);
        fprintf(source, ", %d, {BYTES_%zu, %zu}},\n", entries[i].type, i, entries[i].size);
    }
    fprintf(source, "};\nconst size_t CONTENT_ASSET_COUNT = %zu;\n", entry_count);

    size_t item_count = 0;
    fputs("const struct content_item CONTENT_LIBRARY[] = {\n", source);
    for (size_t i = 0; i < entry_count; i++) {
        if (entries[i].listing.name) {
            print_item(source, &entries[i]);
            item_count++;
        }
    }
    fprintf(source, "};\nconst size_t CONTENT_LIBRARY_COUNT = %zu;\n", item_count);
}
