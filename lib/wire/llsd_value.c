/* The tree of LLSD values.
 *
 * A map's entries lie in an array, in the order of insertion, and are also linked into an AA tree
 * by key. No choice of keys can then make building or searching it slow. */
#include "wire/llsd_value.h"

#include "wire/llsd_scalar.h"

#include <math.h>
#include <stdlib.h>

enum { FIRST_CAPACITY = 4 };

/* A link is an entry's index plus one, so that zero links to nothing. */
struct entry {
    lludp_llsd *value;
    char *key;
    uint32_t left, right, level;
};

struct container {
    struct entry *entries;
    uint32_t count, capacity, root;
    bool incomplete;
};

struct lludp_llsd {
    lludp_llsd_type type;
    union {
        int32_t integer; /* or boolean */
        double real;     /* or date */
        lludp_uuid uuid;
        size_t size; /* of `bytes`, which has a NUL after that */
        struct container container;
    };
    uint8_t bytes[];
};

static lludp_llsd *create(lludp_llsd initial)
{
    lludp_llsd *value = malloc(sizeof *value);
    if (value)
        *value = initial;
    return value;
}

lludp_llsd *llsd_from_bytes(lludp_llsd_type type, lludp_bytes bytes)
{
    lludp_llsd *value = malloc(sizeof *value + bytes.size + 1);
    if (!value)
        return NULL;
    value->type = type;
    value->size = bytes.size;
    if (bytes.size)
        memcpy(value->bytes, bytes.data, bytes.size);
    value->bytes[bytes.size] = 0;
    return value;
}

lludp_llsd *lludp_llsd_undefined(void)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_UNDEFINED});
}

lludp_llsd *lludp_llsd_boolean(bool value)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_BOOLEAN, .integer = value});
}

lludp_llsd *lludp_llsd_integer(int32_t value)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_INTEGER, .integer = value});
}

lludp_llsd *lludp_llsd_real(double value)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_REAL, .real = value});
}

lludp_llsd *lludp_llsd_uuid(lludp_uuid value)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_UUID, .uuid = value});
}

lludp_llsd *lludp_llsd_date(double unix_time_s)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_DATE, .real = unix_time_s});
}

static lludp_llsd *from_text(lludp_llsd_type type, const char *text)
{
    return llsd_from_bytes(type, (lludp_bytes){(const uint8_t *)text, text ? strlen(text) : 0});
}

lludp_llsd *lludp_llsd_string(const char *text)
{
    return from_text(LLUDP_LLSD_STRING, text);
}

lludp_llsd *lludp_llsd_uri(const char *text)
{
    return from_text(LLUDP_LLSD_URI, text);
}

lludp_llsd *lludp_llsd_binary(lludp_bytes bytes)
{
    return llsd_from_bytes(LLUDP_LLSD_BINARY, bytes);
}

lludp_llsd *lludp_llsd_array(void)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_ARRAY, .container = {0}});
}

lludp_llsd *lludp_llsd_map(void)
{
    return create((lludp_llsd){.type = LLUDP_LLSD_MAP, .container = {0}});
}

lludp_llsd_type lludp_llsd_type_of(const lludp_llsd *value)
{
    return value ? value->type : LLUDP_LLSD_UNDEFINED;
}

static bool is_container(const lludp_llsd *value)
{
    return value && (value->type == LLUDP_LLSD_ARRAY || value->type == LLUDP_LLSD_MAP);
}

bool llsd_is_complete(const lludp_llsd *value)
{
    return is_container(value) ? !value->container.incomplete : value != NULL;
}

void lludp_llsd_free(lludp_llsd *value)
{
    if (is_container(value)) {
        for (uint32_t i = 0; i < value->container.count; i++) {
            lludp_llsd_free(value->container.entries[i].value);
            free(value->container.entries[i].key);
        }
        free(value->container.entries);
    }
    free(value);
}

lludp_llsd *llsd_unwrap(lludp_llsd *container)
{
    struct entry last = container->container.entries[--container->container.count];
    free(last.key);
    lludp_llsd_free(container);
    return last.value;
}

static struct entry *linked(const struct container *map, uint32_t link)
{
    return &map->entries[link - 1];
}

static uint32_t level_of(const struct container *map, uint32_t link)
{
    return link ? linked(map, link)->level : 0;
}

/* Links the last entry into the subtree at `top`, and returns the subtree's new top. */
static uint32_t link_last(struct container *map, uint32_t top)
{
    if (!top)
        return map->count;
    struct entry *node = linked(map, top);
    uint32_t *side =
        strcmp(linked(map, map->count)->key, node->key) < 0 ? &node->left : &node->right;
    *side = link_last(map, *side);

    if (level_of(map, node->left) == node->level) {
        uint32_t left = node->left;
        node->left = linked(map, left)->right;
        node = linked(map, left);
        node->right = top;
        top = left;
    }
    if (node->right && level_of(map, linked(map, node->right)->right) == node->level) {
        uint32_t right = node->right;
        node->right = linked(map, right)->left;
        linked(map, right)->left = top;
        linked(map, right)->level++;
        top = right;
    }
    return top;
}

static struct entry *find(const struct container *map, const char *key)
{
    for (uint32_t link = map->root; link;) {
        struct entry *entry = linked(map, link);
        int order = strcmp(key, entry->key);
        if (order == 0)
            return entry;
        link = order < 0 ? entry->left : entry->right;
    }
    return NULL;
}

static bool add_entry(struct container *container, char *key, lludp_llsd *value)
{
    if (container->count == container->capacity) {
        uint32_t capacity = container->capacity ? container->capacity * 2 : FIRST_CAPACITY;
        struct entry *entries =
            capacity ? reallocarray(container->entries, capacity, sizeof *entries) : NULL;
        if (!entries)
            return false;
        container->entries = entries;
        container->capacity = capacity;
    }
    container->entries[container->count++] = (struct entry){.value = value, .key = key, .level = 1};
    return true;
}

static lludp_llsd *refuse(lludp_llsd *container, lludp_llsd *value)
{
    if (is_container(container))
        container->container.incomplete = true;
    lludp_llsd_free(value);
    return NULL;
}

lludp_llsd *lludp_llsd_append(lludp_llsd *array, lludp_llsd *value)
{
    if (!value || lludp_llsd_type_of(array) != LLUDP_LLSD_ARRAY ||
        !add_entry(&array->container, NULL, value))
        return refuse(array, value);
    return value;
}

lludp_llsd *lludp_llsd_set(lludp_llsd *map, const char *key, lludp_llsd *value)
{
    if (!value || !key || lludp_llsd_type_of(map) != LLUDP_LLSD_MAP)
        return refuse(map, value);
    struct entry *existing = find(&map->container, key);
    if (existing) {
        lludp_llsd_free(existing->value);
        existing->value = value;
        return value;
    }
    char *copy = strdup(key);
    if (!copy || !add_entry(&map->container, copy, value)) {
        free(copy);
        return refuse(map, value);
    }
    map->container.root = link_last(&map->container, map->container.root);
    return value;
}

size_t lludp_llsd_count(const lludp_llsd *container)
{
    return is_container(container) ? container->container.count : 0;
}

const lludp_llsd *lludp_llsd_at(const lludp_llsd *container, size_t index)
{
    return index < lludp_llsd_count(container) ? container->container.entries[index].value : NULL;
}

const char *lludp_llsd_key_at(const lludp_llsd *map, size_t index)
{
    bool exists = lludp_llsd_type_of(map) == LLUDP_LLSD_MAP && index < map->container.count;
    return exists ? map->container.entries[index].key : "";
}

const lludp_llsd *lludp_llsd_get(const lludp_llsd *map, const char *key)
{
    if (!key || lludp_llsd_type_of(map) != LLUDP_LLSD_MAP)
        return NULL;
    const struct entry *entry = find(&map->container, key);
    return entry ? entry->value : NULL;
}

bool lludp_llsd_as_boolean(const lludp_llsd *value)
{
    switch (lludp_llsd_type_of(value)) {
    case LLUDP_LLSD_BOOLEAN:
    case LLUDP_LLSD_INTEGER:
        return value->integer != 0;
    case LLUDP_LLSD_REAL:
        return value->real != 0 && !isnan(value->real);
    case LLUDP_LLSD_STRING:
        return value->size > 0;
    default:
        return false;
    }
}

double lludp_llsd_as_real(const lludp_llsd *value)
{
    double real = 0;
    switch (lludp_llsd_type_of(value)) {
    case LLUDP_LLSD_BOOLEAN:
    case LLUDP_LLSD_INTEGER:
        return value->integer;
    case LLUDP_LLSD_REAL:
    case LLUDP_LLSD_DATE:
        return value->real;
    case LLUDP_LLSD_STRING:
        return llsd_parse_real((lludp_bytes){value->bytes, value->size}, &real) ? real : 0;
    default:
        return 0;
    }
}

int32_t lludp_llsd_as_integer(const lludp_llsd *value)
{
    double real = lludp_llsd_as_real(value);
    return isnan(real) ? 0 : (int32_t)fmax(INT32_MIN, fmin(INT32_MAX, real));
}

lludp_uuid lludp_llsd_as_uuid(const lludp_llsd *value)
{
    lludp_uuid id = {{0}};
    if (lludp_llsd_type_of(value) == LLUDP_LLSD_UUID)
        id = value->uuid;
    else if (lludp_llsd_type_of(value) == LLUDP_LLSD_STRING)
        lludp_uuid_parse((const char *)value->bytes, value->size, &id);
    return id;
}

const char *lludp_llsd_as_string(const lludp_llsd *value)
{
    lludp_llsd_type type = lludp_llsd_type_of(value);
    return type == LLUDP_LLSD_STRING || type == LLUDP_LLSD_URI ? (const char *)value->bytes : "";
}

lludp_bytes lludp_llsd_as_binary(const lludp_llsd *value)
{
    if (lludp_llsd_type_of(value) != LLUDP_LLSD_BINARY)
        return (lludp_bytes){NULL, 0};
    return (lludp_bytes){value->bytes, value->size};
}
