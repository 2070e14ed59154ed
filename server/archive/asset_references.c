/* Nearly every format spells ids as text, so assets are searched rather than parsed: that also
 * finds the ids in scripts, and in elements that this server does not know. */
#include "archive/asset_references.h"

#include <lludp/packed.h>
#include <sodium.h>
#include <stdlib.h>

#include "grid/inventory_notecard.h"

enum { ID_LENGTH = 36, FIRST_DASH = 8 };

struct search {
    void (*visit)(lludp_uuid id, void *context);
    void *context;
};

static void search_text(const struct search *search, lludp_bytes bytes)
{
    static const char SHADOW[] = "shadow_id\t";
    const size_t shadow_length = strlen(SHADOW);
    const char *text = (const char *)bytes.data;
    for (size_t at = 0; at + ID_LENGTH <= bytes.size; at++) {
        lludp_uuid id;
        if (text[at + FIRST_DASH] != '-' || !lludp_uuid_parse(text + at, ID_LENGTH, &id))
            continue;
        const bool is_shadow =
            at >= shadow_length && memcmp(text + at - shadow_length, SHADOW, shadow_length) == 0;
        search->visit(is_shadow ? notecard_unshadow(id) : id, search->context);
    }
}

/* Every sixteen bytes in a row, or only those that follow `mark`. */
static void search_bytes_after(const struct search *search, lludp_bytes bytes, int mark)
{
    lludp_uuid id;
    for (size_t at = 0; at + sizeof id <= bytes.size; at++) {
        if (mark < 0 || (at > 0 && bytes.data[at - 1] == mark)) {
            memcpy(&id, bytes.data + at, sizeof id);
            search->visit(id, search->context);
        }
    }
}

static void search_bytes(const struct search *search, lludp_bytes bytes)
{
    search_bytes_after(search, bytes, -1);
}

static void search_faces(const struct search *search, lludp_bytes bytes)
{
    lludp_texture_entry entry;
    if (lludp_texture_entry_parse(bytes, &entry) != LLUDP_OK)
        return;
    for (size_t i = 0; i < LLUDP_FACES_MAX; i++) {
        search->visit(entry.faces[i].texture_id, search->context);
        search->visit(entry.faces[i].material_id, search->context);
    }
}

/* The elements of an object that hold base64. */
static const struct packed_element {
    const char *tag;
    void (*search)(const struct search *search, lludp_bytes bytes);
} PACKED_ELEMENTS[] = {
    {"<TextureEntry>", search_faces},   {"<ExtraParams>", search_bytes},
    {"<ParticleSystem>", search_bytes}, {"<SOPAnims>", search_bytes},
    {"<MatOvrd>", search_text},
};

static bool search_elements(const struct search *search, lludp_bytes xml,
                            const struct packed_element *element)
{
    const size_t tag_length = strlen(element->tag);
    const char *const end = (const char *)xml.data + xml.size;
    for (const char *text = (const char *)xml.data;
         (text = memmem(text, (size_t)(end - text), element->tag, tag_length));) {
        text += tag_length;
        const char *close = memchr(text, '<', (size_t)(end - text));
        const size_t length = close ? (size_t)(close - text) : 0;
        uint8_t *decoded = malloc(length + 1);
        if (!decoded)
            return false;
        size_t size;
        if (sodium_base642bin(decoded, length, text, length, " \t\r\n", &size, NULL,
                              sodium_base64_VARIANT_ORIGINAL) == 0)
            element->search(search, (lludp_bytes){decoded, size});
        free(decoded);
    }
    return true;
}

bool asset_visit_references(enum asset_type type, lludp_bytes bytes,
                            void (*visit)(lludp_uuid id, void *context), void *context)
{
    const struct search search = {visit, context};
    if (type == ASSET_TEXTURE || type == ASSET_SOUND || type == ASSET_MESH ||
        type == ASSET_ANIMATION)
        return true;
    search_text(&search, bytes);
    if (type == ASSET_SETTINGS) /* which may be binary LLSD */
        search_bytes_after(&search, bytes, 'u');
    for (size_t i = 0; type == ASSET_OBJECT && i < sizeof PACKED_ELEMENTS / sizeof *PACKED_ELEMENTS;
         i++) {
        if (!search_elements(&search, bytes, &PACKED_ELEMENTS[i]))
            return false;
    }
    return true;
}
