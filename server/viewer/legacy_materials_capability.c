/* RenderMaterials. GET lists the region's materials, and POST those that it names. PUT sets faces:
 *
 *     reads: inflate -> region: check rights -> commits: store the materials -> region: apply
 *
 * so a face never names a material that is not on disk. A face that is refused does not stop the
 * others; the user is told of the first. */
#include <stdlib.h>

#include "formats/legacy_material.h"
#include "region/authority.h"
#include "region/legacy_materials.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/subjects.h"

struct asking {
    struct capability_call call;
    enum http_method method;
    uint8_t *text;
    size_t text_size;
    lludp_llsd *body;
    struct material_list list; /* to be loaded; for a PUT, each face's material */
    bool is_allowed[MATERIALS_PER_REQUEST];
    bool has_refusal;
    struct error refusal;
};

static void end(struct asking *asking)
{
    lludp_llsd_free(asking->body);
    free(asking->text);
    free(asking);
}

static void fail(struct asking *asking, const struct error *error)
{
    capability_reply_error(asking->call.request, error);
    end(asking);
}

static void answer(struct asking *asking, lludp_llsd *array)
{
    http_reply_llsd(asking->call.request, legacy_material_zip(array));
    end(asking);
}

static void go_to_region(struct asking *asking, region_errand *errand)
{
    if (!capability_call_region(&asking->call, errand, asking))
        end(asking);
}

static void go_to_pool(struct asking *asking, struct grid *grid, enum grid_queue queue,
                       grid_job *job)
{
    if (!capability_submit(grid, queue, asking->call.request, job, asking))
        end(asking);
}

static lludp_llsd *binary_id(lludp_uuid id)
{
    return lludp_llsd_binary((lludp_bytes){id.bytes, sizeof id.bytes});
}

/* Reading. Ids that name no material are left out. */

static void send_list(struct db *db, void *context)
{
    struct asking *asking = context;
    lludp_llsd *found = lludp_llsd_array();
    for (size_t i = 0; i < asking->list.count; i++) {
        struct error error;
        lludp_llsd *material = legacy_materials_load(db, asking->list.ids[i], &error);
        if (material) {
            lludp_llsd *entry = lludp_llsd_append(found, lludp_llsd_map());
            lludp_llsd_set(entry, "ID", binary_id(asking->list.ids[i]));
            lludp_llsd_set(entry, "Material", material);
        } else if (error.kind != ERROR_NOT_FOUND) {
            lludp_llsd_free(found);
            fail(asking, &error);
            return;
        }
    }
    answer(asking, found);
}

static void list_region(struct agent *agent, void *frontend, void *context)
{
    (void)agent;
    const struct region *region = ((const struct frontend *)frontend)->region;
    struct asking *asking = context;
    asking->list = region->legacy_materials;
    go_to_pool(asking, region->grid, GRID_READS, send_list);
}

static void list_named(struct asking *asking)
{
    for (size_t i = 0; i < lludp_llsd_count(asking->body); i++) {
        lludp_reader reader = lludp_reader_of(lludp_llsd_as_binary(lludp_llsd_at(asking->body, i)));
        faces_list_material(&asking->list, lludp_read_uuid(&reader));
    }
}

/* Setting. */

static const lludp_llsd *faces_of(const struct asking *asking)
{
    return lludp_llsd_get(asking->body, "FullMaterialsPerFace");
}

static int32_t integer_of(const struct asking *asking, size_t index, const char *key)
{
    return lludp_llsd_as_integer(lludp_llsd_get(lludp_llsd_at(faces_of(asking), index), key));
}

static void note_refusal(struct asking *asking, const struct error *error)
{
    if (!asking->has_refusal)
        asking->refusal = *error;
    asking->has_refusal = true;
}

/* NULL, with the refusal noted, unless the agent may edit it. */
static struct prim *prim_to_edit(struct asking *asking, const struct region *region,
                                 const struct agent *agent, size_t index)
{
    struct prim *prim =
        authority_find_prim(region, agent, (uint32_t)integer_of(asking, index, "ID"));
    struct error error;
    if (authority_to_modify(region, agent, prim, &error))
        return prim;
    note_refusal(asking, &error);
    return NULL;
}

static void apply(struct agent *agent, void *frontend, void *context)
{
    struct region *region = ((struct frontend *)frontend)->region;
    struct asking *asking = context;
    lludp_llsd *changed = lludp_llsd_array();
    for (size_t i = 0; i < lludp_llsd_count(faces_of(asking)); i++) {
        struct prim *prim = asking->is_allowed[i] ? prim_to_edit(asking, region, agent, i) : NULL;
        const int32_t face = integer_of(asking, i, "Face");
        const lludp_uuid id = asking->list.ids[i];
        struct error error;
        if (!prim)
            continue;
        if (!faces_set_legacy_material(prim, face, id, &error)) {
            note_refusal(asking, &error);
            continue;
        }
        changes_mark(region, prim, LLUDP_CHANGED_DESCRIPTION);
        faces_list_material(&region->legacy_materials, id);
        lludp_llsd *entry = lludp_llsd_append(changed, lludp_llsd_map());
        lludp_llsd_set(entry, "ID", lludp_llsd_integer((int32_t)prim->local_id));
        lludp_llsd_set(entry, "Face", lludp_llsd_integer(face));
        lludp_llsd_set(entry, "MaterialID", binary_id(id));
    }
    if (asking->has_refusal && agent && agent_can_see(agent))
        alert_refusal(client_of(agent), "change the material", &asking->refusal);
    answer(asking, changed);
}

static bool store_materials(struct db *db, void *context, struct error *error)
{
    struct asking *asking = context;
    for (size_t i = 0; i < lludp_llsd_count(faces_of(asking)); i++) {
        const lludp_llsd *material = lludp_llsd_get(lludp_llsd_at(faces_of(asking), i), "Material");
        if (asking->is_allowed[i] && lludp_llsd_type_of(material) == LLUDP_LLSD_MAP &&
            !legacy_materials_store(db, asking->call.session.agent_id, material,
                                    &asking->list.ids[i], error))
            return false;
    }
    return true;
}

static void store(struct db *db, void *context)
{
    struct asking *asking = context;
    struct error error;
    const bool is_stored = db_transaction(db, store_materials, asking, &error);
    if (!is_stored && error.kind != ERROR_REFUSED) {
        fail(asking, &error);
        return;
    }
    if (!is_stored) {
        memset(asking->is_allowed, 0, sizeof asking->is_allowed);
        note_refusal(asking, &error);
    }
    go_to_region(asking, apply);
}

static void check_rights(struct agent *agent, void *frontend, void *context)
{
    const struct region *region = ((const struct frontend *)frontend)->region;
    struct asking *asking = context;
    for (size_t i = 0; i < lludp_llsd_count(faces_of(asking)); i++)
        asking->is_allowed[i] = prim_to_edit(asking, region, agent, i) != NULL;
    go_to_pool(asking, region->grid, GRID_COMMITS, store);
}

static bool check_shape(const struct asking *asking, struct error *error)
{
    const lludp_llsd *entries = asking->method == HTTP_PUT ? faces_of(asking) : asking->body;
    return (lludp_llsd_type_of(entries) == LLUDP_LLSD_ARRAY &&
            lludp_llsd_count(entries) <= MATERIALS_PER_REQUEST) ||
           error_set_kind(error, ERROR_REFUSED, "a request holds an array of at most %d materials",
                          MATERIALS_PER_REQUEST);
}

static void inflate_body(struct db *db, void *context)
{
    struct asking *asking = context;
    struct error error;
    asking->body = legacy_material_unzip((lludp_bytes){asking->text, asking->text_size}, &error);
    if (!asking->body || !check_shape(asking, &error)) {
        fail(asking, &error);
    } else if (asking->method == HTTP_PUT) {
        go_to_region(asking, check_rights);
    } else {
        list_named(asking);
        send_list(db, asking);
    }
}

void capability_legacy_materials(const struct capabilities_config *config,
                                 const struct capability_call *call)
{
    _Static_assert((int)MATERIALS_PER_REQUEST <= FACES_MAX_LISTED_MATERIALS,
                   "a request fits a list");
    struct asking *asking = malloc(sizeof *asking);
    if (!asking) {
        http_reply_text(call->request, HTTP_UNAVAILABLE, "the server is busy; try again");
        return;
    }
    *asking = (struct asking){.call = *call,
                              .method = http_request_method(call->request),
                              .text_size = http_request_body(call->request).size};
    asking->text = http_request_take_body(call->request);
    if (asking->method == HTTP_GET)
        go_to_region(asking, list_region);
    else
        go_to_pool(asking, config->grid, GRID_READS, inflate_body);
}
