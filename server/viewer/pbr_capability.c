/* ModifyMaterialParams: gives faces PBR materials and overrides. A pool reads the glTF, and the
 * region's thread applies it. A face that is refused does not stop the others. */
#include <stdlib.h>

#include "formats/gltf_override.h"
#include "region/authority.h"
#include "viewer/alerts.h"
#include "viewer/capability_call.h"
#include "viewer/subjects.h"

enum { MAX_CHANGES = 512 }; /* viewers send up to 255 */

struct asking {
    struct http_request *request;
    size_t count;
    struct entry {
        lludp_uuid prim_id;
        struct pbr_change change;
        char *notation;
    } entries[];
};

static void end(struct asking *asking)
{
    for (size_t i = 0; asking && i < asking->count; i++)
        free(asking->entries[i].notation);
    free(asking);
}

/* `refusal` is NULL for a success. */
static void answer(struct http_request *request, const struct error *refusal)
{
    if (refusal && refusal->kind != ERROR_REFUSED) {
        capability_reply_error(request, refusal);
        return;
    }
    lludp_llsd *reply = lludp_llsd_map();
    lludp_llsd_set(reply, "success", lludp_llsd_boolean(!refusal));
    if (refusal)
        lludp_llsd_set(reply, "message", lludp_llsd_string(refusal->text));
    http_reply_llsd(request, reply);
}

static void apply(struct agent *agent, void *frontend, void *context)
{
    struct region *region = ((struct frontend *)frontend)->region;
    struct asking *asking = context;
    struct error refusal;
    bool has_refusal = false;
    for (size_t i = 0; i < asking->count; i++) {
        const struct pbr_change *change = &asking->entries[i].change;
        struct prim *prim = authority_find_prim_by_id(region, agent, asking->entries[i].prim_id);
        if (authority_to_modify(region, agent, prim, &refusal) &&
            faces_change_pbr(prim, change, &refusal))
            changes_mark(region, prim, LLUDP_CHANGED_DESCRIPTION | LLUDP_CHANGED_MATERIALS);
        else
            has_refusal = true;
    }
    if (has_refusal && agent && agent_can_see(agent))
        alert_refusal(client_of(agent), "change the material", &refusal);
    answer(asking->request, has_refusal ? &refusal : NULL);
    end(asking);
}

static bool read_entry(const lludp_llsd *given, struct entry *entry, struct error *error)
{
    const lludp_llsd *side = lludp_llsd_get(given, "side");
    const lludp_llsd *asset_id = lludp_llsd_get(given, "asset_id");
    const lludp_llsd *json = lludp_llsd_get(given, "gltf_json");
    *entry = (struct entry){
        .prim_id = lludp_llsd_as_uuid(lludp_llsd_get(given, "object_id")),
        .change = {.face = lludp_llsd_as_integer(side),
                   .sets_material = asset_id != NULL,
                   .material_id = lludp_llsd_as_uuid(asset_id)},
    };
    if (!side)
        return error_set_kind(error, ERROR_REFUSED, "each change must name a side");
    if (!json)
        return true;
    entry->notation = gltf_override_to_notation(lludp_llsd_as_string(json), error);
    entry->change.override = entry->notation;
    return entry->notation != NULL;
}

void capability_modify_materials(struct db *db, const struct capability_call *call)
{
    (void)db;
    const size_t count = lludp_llsd_count(call->body);
    struct error error;
    bool is_sound =
        count <= MAX_CHANGES ||
        error_set_kind(&error, ERROR_REFUSED, "a request holds at most %d changes", MAX_CHANGES);
    struct asking *asking = is_sound ? malloc(sizeof *asking + count * sizeof(struct entry)) : NULL;
    if (asking)
        *asking = (struct asking){.request = call->request};
    for (; asking && is_sound && asking->count < count; asking->count++)
        is_sound = read_entry(lludp_llsd_at(call->body, asking->count),
                              &asking->entries[asking->count], &error);
    if (!is_sound)
        answer(call->request, &error);
    if (!is_sound || !capability_call_region(call, apply, asking))
        end(asking);
}
