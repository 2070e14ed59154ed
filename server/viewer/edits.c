/* The build tools' messages that change one prim for each of their blocks. A block that is refused
 * does not stop the others. */
#include "region/edits.h"
#include "region/authority.h"
#include "viewer/refusals.h"
#include "viewer/shape_fields.h"
#include "viewer/subjects.h"

#define MOVE_ACTION "move or resize that"

/* One message. */
struct request {
    struct edit edit;
    struct error error;
    struct refusals refusals;
};

static void begin(struct request *request, lludp_client *client, const struct frontend *frontend,
                  const char *action)
{
    request->edit = (struct edit){frontend->region, agent_of(client), NULL, &request->error};
    request->refusals = (struct refusals){.client = client, .action = action};
}

static struct edit edit_of(struct request *request, uint32_t local_id)
{
    request->edit.prim = authority_find_prim(request->edit.region, request->edit.agent, local_id);
    return request->edit;
}

/* Takes the result of the latest edit_of(). */
static void conclude(struct request *request, bool is_done)
{
    if (!is_done)
        refusals_add(&request->refusals, request->edit.prim, &request->error);
}

static bool is_avatar(const struct region *region, uint32_t local_id)
{
    const struct agent *agent;
    TAILQ_FOREACH(agent, &region->agents, among_agents)
    {
        if (agent->avatar.local_id == local_id)
            return true;
    }
    return false;
}

/* If there is no such prim, the viewer is moving a picture that it should not have. */
static void transform_prim(struct request *request, uint32_t local_id, struct transform transform)
{
    conclude(request, edits_transform(edit_of(request, local_id), transform));
    if (!request->edit.prim && !is_avatar(request->edit.region, local_id))
        lludp_send_kill_object(request->refusals.client,
                               &(lludp_kill_object){&(lludp_kill_object_object_data){local_id}, 1});
}

static void on_transform(lludp_client *client, const lludp_object_transform *block, void *context)
{
    struct frontend *frontend = context;
    struct request request;
    begin(&request, client, frontend, MOVE_ACTION);
    request.refusals.has_told = block->block_index > 0 && frontend->has_refused_transform;
    if (block->is_malformed) {
        edit_of(&request, block->local_id);
        conclude(&request, error_set_kind(&request.error, ERROR_REFUSED, "those are not numbers"));
    } else {
        transform_prim(&request, block->local_id,
                       (struct transform){block->has_position, block->has_rotation,
                                          block->has_scale, block->whole_linkset,
                                          block->uniform_scale, block->position, block->rotation,
                                          block->scale});
    }
    frontend->has_refused_transform = request.refusals.has_told;
}

static void on_position(lludp_client *client, const lludp_object_position *message, void *context)
{
    struct request request;
    begin(&request, client, context, MOVE_ACTION);
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_position_object_data *block = &message->object_data[i];
        transform_prim(&request, block->object_local_id,
                       (struct transform){
                           .has_position = true, .is_whole = true, .position = block->position});
    }
}

static void on_rotation(lludp_client *client, const lludp_object_rotation *message, void *context)
{
    struct request request;
    begin(&request, client, context, MOVE_ACTION);
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_rotation_object_data *block = &message->object_data[i];
        transform_prim(&request, block->object_local_id,
                       (struct transform){
                           .has_rotation = true, .is_whole = true, .rotation = block->rotation});
    }
}

static void on_scale(lludp_client *client, const lludp_object_scale *message, void *context)
{
    struct request request;
    begin(&request, client, context, MOVE_ACTION);
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_scale_object_data *block = &message->object_data[i];
        transform_prim(
            &request, block->object_local_id,
            (struct transform){
                .has_size = true, .is_whole = true, .is_uniform = true, .size = block->scale});
    }
}

static void retrace(struct request *request, lludp_uuid id, enum history_direction direction)
{
    request->edit.prim = authority_find_prim_by_id(request->edit.region, request->edit.agent, id);
    conclude(request, edits_retrace(request->edit, direction));
}

static void on_undo(lludp_client *client, const lludp_undo *message, void *context)
{
    struct request request;
    begin(&request, client, context, "undo that");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_undo_object_data *block = &message->object_data[i];
        retrace(&request, block->object_id, HISTORY_UNDO);
    }
}

static void on_redo(lludp_client *client, const lludp_redo *message, void *context)
{
    struct request request;
    begin(&request, client, context, "redo that");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_redo_object_data *block = &message->object_data[i];
        retrace(&request, block->object_id, HISTORY_REDO);
    }
}

static void on_shape(lludp_client *client, const lludp_object_shape *message, void *context)
{
    struct request request;
    begin(&request, client, context, "change the shape");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_shape_object_data *block = &message->object_data[i];
        const lludp_shape shape = SHAPE_FROM(block);
        conclude(&request, edits_set_shape(edit_of(&request, block->object_local_id), &shape));
    }
}

static void on_extra_params(lludp_client *client, const lludp_object_extra_params *message,
                            void *context)
{
    struct request request;
    begin(&request, client, context, "change that feature");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_extra_params_object_data *block = &message->object_data[i];
        const lludp_extra_param param = {block->param_type, block->param_data};
        conclude(&request, edits_set_extra_param(edit_of(&request, block->object_local_id), param,
                                                 block->param_in_use));
    }
}

static void on_image(lludp_client *client, const lludp_object_image *message, void *context)
{
    struct request request;
    begin(&request, client, context, "change the textures");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_image_object_data *block = &message->object_data[i];
        conclude(&request, edits_set_textures(edit_of(&request, block->object_local_id),
                                              block->texture_entry));
    }
}

static void on_material(lludp_client *client, const lludp_object_material *message, void *context)
{
    struct request request;
    begin(&request, client, context, "change the material");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_material_object_data *block = &message->object_data[i];
        conclude(&request,
                 edits_set_material(edit_of(&request, block->object_local_id), block->material));
    }
}

static void on_click_action(lludp_client *client, const lludp_object_click_action *message,
                            void *context)
{
    struct request request;
    begin(&request, client, context, "change the click action");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_click_action_object_data *block = &message->object_data[i];
        conclude(&request, edits_set_click_action(edit_of(&request, block->object_local_id),
                                                  block->click_action));
    }
}

static void on_name(lludp_client *client, const lludp_object_name *message, void *context)
{
    struct request request;
    begin(&request, client, context, "rename that");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_name_object_data *block = &message->object_data[i];
        conclude(&request,
                 edits_set_text(edit_of(&request, block->local_id), PRIM_NAME, block->name));
    }
}

static void on_description(lludp_client *client, const lludp_object_description *message,
                           void *context)
{
    struct request request;
    begin(&request, client, context, "change the description");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_description_object_data *block = &message->object_data[i];
        conclude(&request, edits_set_text(edit_of(&request, block->local_id), PRIM_DESCRIPTION,
                                          block->description));
    }
}

static void on_category(lludp_client *client, const lludp_object_category *message, void *context)
{
    struct request request;
    begin(&request, client, context, "change the category");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_category_object_data *block = &message->object_data[i];
        conclude(&request, edits_set_category(edit_of(&request, block->local_id), block->category));
    }
}

static void on_include_in_search(lludp_client *client,
                                 const lludp_object_include_in_search *message, void *context)
{
    struct request request;
    begin(&request, client, context, "change whether that is shown in search");
    for (size_t i = 0; i < message->object_data_count; i++) {
        const lludp_object_include_in_search_object_data *block = &message->object_data[i];
        conclude(&request, edits_set_in_search(edit_of(&request, block->object_local_id),
                                               block->include_in_search));
    }
}

static void on_flags(lludp_client *client, const lludp_object_flag_update *message, void *context)
{
    struct flag_edit wanted = {.flags = (message->use_physics ? LLUDP_OBJECT_PHYSICAL : 0U) |
                                        (message->is_temporary ? LLUDP_OBJECT_TEMPORARY : 0U) |
                                        (message->is_phantom ? LLUDP_OBJECT_PHANTOM : 0U),
                               .has_physics = message->extra_physics_count > 0};
    if (wanted.has_physics) {
        const lludp_object_flag_update_extra_physics *block = message->extra_physics;
        wanted.physics_shape = block->physics_shape_type;
        wanted.physics = (struct prim_physics){block->density, block->friction, block->restitution,
                                               block->gravity_multiplier};
    }
    struct request request;
    begin(&request, client, context, "change that setting");
    const bool is_done = edits_set_flags(edit_of(&request, message->object_local_id), &wanted);
    conclude(&request, is_done);
    if (!is_done && wanted.has_physics && request.edit.prim)
        selection_send_physics(request.edit.agent, request.edit.prim);
}

void edits_subscribe(struct frontend *frontend)
{
    lludp_on_object_transform(frontend->lludp, on_transform, frontend);
    lludp_on_object_position(frontend->lludp, on_position, frontend);
    lludp_on_object_rotation(frontend->lludp, on_rotation, frontend);
    lludp_on_object_scale(frontend->lludp, on_scale, frontend);
    lludp_on_undo(frontend->lludp, on_undo, frontend);
    lludp_on_redo(frontend->lludp, on_redo, frontend);
    lludp_on_object_shape(frontend->lludp, on_shape, frontend);
    lludp_on_object_extra_params(frontend->lludp, on_extra_params, frontend);
    lludp_on_object_image(frontend->lludp, on_image, frontend);
    lludp_on_object_material(frontend->lludp, on_material, frontend);
    lludp_on_object_click_action(frontend->lludp, on_click_action, frontend);
    lludp_on_object_name(frontend->lludp, on_name, frontend);
    lludp_on_object_description(frontend->lludp, on_description, frontend);
    lludp_on_object_category(frontend->lludp, on_category, frontend);
    lludp_on_object_include_in_search(frontend->lludp, on_include_in_search, frontend);
    lludp_on_object_flag_update(frontend->lludp, on_flags, frontend);
}
