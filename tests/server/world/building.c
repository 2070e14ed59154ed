/* Objects for tests. */
#include "server/world/building.h"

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
