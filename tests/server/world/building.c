/* Objects and worlds for tests. */
#include "server/world/building.h"

#include <lludp/bytes.h>

#include "base/random.h"

struct object *build_boxes(size_t prim_count)
{
    struct error error;
    struct object *object = object_create(&error);
    assert_non_null(object);
    for (size_t i = 0; i < prim_count; i++) {
        struct prim *prim = object_add_prim(object, &error);
        assert_non_null(prim);
        prim->id = random_uuid();
        prim->pcode = LLUDP_PCODE_PRIM;
        prim->position = i == 0 ? (lludp_vec3){10, 20, 30} : (lludp_vec3){(float)i, 0, 0};
        prim->rotation.w = 1;
        prim->scale = (lludp_vec3){1, 1, 1};
    }
    return object;
}

struct object *add_boxes(struct world *world, size_t prim_count)
{
    struct error error;
    struct object *object = build_boxes(prim_count);
    assert_true(world_add_object(world, object, &error));
    return object;
}

void set_extra_param(struct prim *prim, uint16_t type, const uint8_t *data, uint32_t size)
{
    uint8_t field[64];
    lludp_writer writer = lludp_writer_of(field, sizeof field);
    lludp_write_u8(&writer, 1);
    lludp_write_u16(&writer, type);
    lludp_write_u32(&writer, size);
    lludp_write_bytes(&writer, data, size);
    struct error error;
    assert_true(prim_set_field(prim, PRIM_EXTRA_PARAMS, lludp_written(&writer), &error));
}

int world_set_up(void **state)
{
    struct error error;
    *state = world_create(256, &error);
    return *state ? 0 : -1;
}

int world_tear_down(void **state)
{
    world_destroy(*state);
    return 0;
}
