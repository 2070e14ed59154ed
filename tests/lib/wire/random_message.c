/* Each list, text and binary field is an allocation of its exact size, so that AddressSanitizer
 * sees any read past one. */
#include "random_message.h"

#include <stdlib.h>

static void *zeroed(size_t size)
{
    void *memory = calloc(1, size);
    assert_non_null(memory);
    return memory;
}

static bool field_is_binary(enum field_type type)
{
    return type == FIELD_BYTES1 || type == FIELD_BYTES2;
}

static size_t size_up_to(struct dice *dice, size_t wanted, size_t allowed)
{
    return dice_below(dice, (uint32_t)(wanted < allowed ? wanted : allowed) + 1);
}

static char *random_text(struct dice *dice, size_t length)
{
    static const char *const characters[] = {"a", "Z", " ", "<", "&", "\n", "é", "語", "🌊"};
    char *text = zeroed(length + 1);
    for (size_t used = 0; used < length;) {
        const char *character = characters[dice_below(dice, COUNT_OF(characters))];
        if (strlen(character) <= length - used)
            used = (size_t)(stpcpy(text + used, character) - text);
    }
    return text;
}

static lludp_bytes random_bytes(struct dice *dice, size_t size)
{
    uint8_t *data = size ? zeroed(size) : NULL;
    dice_fill(dice, data, size);
    return (lludp_bytes){data, size};
}

/* Its w is the very one that a reader derives. */
static lludp_quat random_rotation(struct dice *dice)
{
    float axis[3];
    for (size_t i = 0; i < COUNT_OF(axis); i++)
        axis[i] = dice_between(dice, -0.57F, 0.57F);
    lludp_reader reader = lludp_reader_of((lludp_bytes){(const uint8_t *)axis, sizeof axis});
    return lludp_read_quat(&reader);
}

static void fill_field(const struct message_field *field, void *member, struct dice *dice,
                       size_t variable_max)
{
    size_t size = field_plain_size(field->type);
    size_t most =
        field->type == FIELD_TEXT1 || field->type == FIELD_BYTES1 ? UINT8_MAX : UINT16_MAX;
    switch (field->type) {
    case FIELD_F32:
    case FIELD_VEC3:
    case FIELD_VEC4:
        for (size_t i = 0; i < size / sizeof(float); i++)
            ((float *)member)[i] = dice_between(dice, -256, 256);
        break;
    case FIELD_F64:
    case FIELD_VEC3D:
        for (size_t i = 0; i < size / sizeof(double); i++)
            ((double *)member)[i] = dice_between(dice, -1e6F, 1e6F) / 3.0;
        break;
    case FIELD_BOOL:
        *(bool *)member = dice_chance(dice, 0.5);
        break;
    case FIELD_QUAT:
        *(lludp_quat *)member = random_rotation(dice);
        break;
    case FIELD_IP:
        *(uint32_t *)member = (uint32_t)dice_roll(dice);
        break;
    case FIELD_PORT:
        *(uint16_t *)member = (uint16_t)dice_roll(dice);
        break;
    case FIELD_TEXT1:
    case FIELD_TEXT2:
        most = field->text_limit ? field->text_limit : most - 1;
        *(char **)member = random_text(dice, size_up_to(dice, variable_max, most));
        break;
    case FIELD_BYTES1:
    case FIELD_BYTES2:
        *(lludp_bytes *)member = random_bytes(dice, size_up_to(dice, variable_max, most));
        break;
    default:
        if (dice_chance(dice, 0.8))
            dice_fill(dice, member, size);
        break;
    }
}

static void fill_entry(const struct message_block *block, uint8_t *entry, struct dice *dice,
                       const struct message_recipe *recipe)
{
    for (size_t i = 0; i < block->field_count; i++) {
        const struct message_field *field = &block->fields[i];
        void *member = entry + field->offset;
        if (field->identity == IDENTITY_AGENT)
            *(lludp_uuid *)member = recipe->sender.agent_id;
        else if (field->identity == IDENTITY_SESSION)
            *(lludp_uuid *)member = recipe->sender.session_id;
        else if (field->identity == IDENTITY_CIRCUIT)
            *(uint32_t *)member = recipe->sender.circuit_code;
        else
            fill_field(field, member, dice, recipe->variable_max);
    }
}

static void add_list(const struct message_block *block, void *message, struct dice *dice,
                     const struct message_recipe *recipe)
{
    size_t count =
        recipe->list_min + dice_below(dice, (uint32_t)(recipe->list_max - recipe->list_min + 1));
    if (block->leader)
        count = block_entries_of(block->leader, message).count;
    if (block->padded && count == 0)
        count = 1;
    if (count > 0)
        block_set_list(block, message,
                       (struct block_entries){zeroed(count * block->entry_size), count});
}

void *random_message(const struct message_type *type, struct dice *dice,
                     const struct message_recipe *recipe)
{
    void *message = zeroed(type->size);
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        if (block->kind == BLOCK_LIST)
            add_list(block, message, dice, recipe);
        struct block_entries entries = block_entries_of(block, message);
        for (size_t entry = 0; entry < entries.count; entry++)
            fill_entry(block, (uint8_t *)entries.first + entry * block->entry_size, dice, recipe);
    }
    return message;
}

void random_message_free(const struct message_type *type, void *message)
{
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        struct block_entries entries = block_entries_of(block, message);
        for (size_t entry = 0; entry < entries.count; entry++) {
            for (size_t j = 0; j < block->field_count; j++) {
                const struct message_field *field = &block->fields[j];
                const void *member = block_member(block, entries, entry, field);
                if (field_is_text(field->type))
                    free(*(char *const *)member);
                else if (field_is_binary(field->type))
                    free((void *)((const lludp_bytes *)member)->data);
            }
        }
        if (block->kind == BLOCK_LIST)
            free((void *)entries.first);
    }
    free(message);
}

static bool fields_equal(enum field_type type, const void *a, const void *b)
{
    if (field_is_text(type))
        return strcmp(*(const char *const *)a, *(const char *const *)b) == 0;
    if (field_is_binary(type)) {
        const lludp_bytes *left = a;
        const lludp_bytes *right = b;
        return left->size == right->size &&
               (left->size == 0 || memcmp(left->data, right->data, left->size) == 0);
    }
    static const size_t converted_sizes[] = {[FIELD_BOOL] = sizeof(bool),
                                             [FIELD_QUAT] = sizeof(lludp_quat),
                                             [FIELD_IP] = sizeof(uint32_t),
                                             [FIELD_PORT] = sizeof(uint16_t)};
    return memcmp(a, b, field_plain_size(type) + converted_sizes[type]) == 0;
}

bool entries_equal(const struct message_block *block, const uint8_t *a, const uint8_t *b)
{
    for (size_t i = 0; i < block->field_count; i++) {
        const struct message_field *field = &block->fields[i];
        if (!field->queue_only && !fields_equal(field->type, a + field->offset, b + field->offset))
            return false;
    }
    return true;
}

bool messages_equal(const struct message_type *type, const void *a, const void *b)
{
    for (size_t i = 0; i < type->block_count; i++) {
        const struct message_block *block = &type->blocks[i];
        if (block->queue_only)
            continue;
        struct block_entries left = block_entries_of(block, a);
        struct block_entries right = block_entries_of(block, b);
        if (left.count != right.count)
            return false;
        for (size_t at = 0; at < left.count * block->entry_size; at += block->entry_size)
            if (!entries_equal(block, left.first + at, right.first + at))
                return false;
    }
    return true;
}
