/* Random changes, by two accounts that also name each other's ids, against a plain model. */
#include "base/random.h"
#include "grid/inventory_rights.h"
#include "server/scratch.h"

enum { OWNERS = 2, STEPS = 400, MAX_NODES = 2 * STEPS + 128, NO_NODE = -1 };

static const char *const NAMES[] = {"a", "b", "c"};

struct node {
    lludp_uuid id, target_id;
    int owner, parent;
    bool is_gone, is_folder, is_system, is_link;
    const char *name; /* NULL for a system folder */
    uint32_t rights;
    int32_t version;
};

struct model {
    struct scratch *scratch;
    struct dice dice;
    lludp_uuid owner_ids[OWNERS];
    struct node nodes[MAX_NODES];
    int count;
    int owner; /* who is acting */
    size_t seen_count;
};

static int find(const struct model *model, lludp_uuid id)
{
    for (int i = 0; i < model->count; i++) {
        if (lludp_uuid_equal(model->nodes[i].id, id))
            return i;
    }
    return NO_NODE;
}

static bool has(const struct model *model, int index, bool is_folder)
{
    const struct node *node = &model->nodes[index];
    return !node->is_gone && node->owner == model->owner && node->is_folder == is_folder;
}

static bool lies_within(const struct model *model, int index, int folder)
{
    while (index != NO_NODE && index != folder)
        index = model->nodes[index].parent;
    return index == folder;
}

/* Mostly something fitting, and mostly not one of the many system folders. */
static int pick(struct model *model, bool is_folder)
{
    for (;;) {
        const int index = (int)dice_below(&model->dice, (uint32_t)model->count);
        const double chance = !has(model, index, is_folder)   ? 0.005
                              : model->nodes[index].is_system ? 0.05
                                                              : 1;
        if (dice_chance(&model->dice, chance))
            return index;
    }
}

static const char *pick_name(struct model *model)
{
    return NAMES[dice_below(&model->dice, COUNT_OF(NAMES))];
}

static void add(struct model *model, struct node node)
{
    node.owner = model->owner;
    node.version = 1;
    model->nodes[model->count++] = node;
    model->nodes[node.parent].version++;
}

static void move(struct model *model, int index, int parent, const char *name)
{
    struct node *node = &model->nodes[index];
    model->nodes[node->parent].version++;
    model->nodes[parent].version += parent != node->parent;
    node->parent = parent;
    node->name = name;
}

static bool expect(const struct model *model, bool is_allowed, bool succeeded)
{
    assert_int_equal(succeeded, is_allowed);
    assert_true(succeeded || model->scratch->error.kind == ERROR_REFUSED ||
                model->scratch->error.kind == ERROR_NOT_FOUND);
    return succeeded;
}

#define ACTOR model->scratch->db, model->owner_ids[model->owner]
#define ERROR (&model->scratch->error)

static void create_folder(struct model *model)
{
    const int parent = pick(model, true);
    struct inventory_folder folder = {
        .parent_id = model->nodes[parent].id, .name = pick_name(model), .type = FOLDER_PLAIN};
    if (expect(model, has(model, parent, true), inventory_create_folder(ACTOR, &folder, ERROR)))
        add(model,
            (struct node){folder.id, .parent = parent, .is_folder = true, .name = folder.name});
}

static void create_item(struct model *model)
{
    const int parent = pick(model, true);
    struct inventory_item item = inventory_new_item(model->owner_ids[model->owner], ASSET_OBJECT,
                                                    INVENTORY_OBJECT, pick_name(model));
    item.folder_id = model->nodes[parent].id;
    item.asset_id = random_uuid();
    item.owner_mask = (uint32_t)dice_roll(&model->dice) & (PERMISSION_COPY | PERMISSION_MODIFY);
    if (expect(model, has(model, parent, true),
               inventory_create_item(model->scratch->db, &item, ERROR)))
        add(model, (struct node){item.id, item.asset_id, .parent = parent, .name = item.name,
                                 .rights = item.owner_mask});
}

static void move_folder(struct model *model)
{
    const int index = pick(model, true), parent = pick(model, true);
    const struct inventory_folder folder = {model->nodes[index].id, model->nodes[parent].id,
                                            pick_name(model), .type = FOLDER_PLAIN};
    const bool is_allowed = has(model, index, true) && has(model, parent, true) &&
                            !model->nodes[index].is_system && !lies_within(model, parent, index);
    if (expect(model, is_allowed, inventory_update_folder(ACTOR, &folder, ERROR)))
        move(model, index, parent, folder.name);
}

static void move_item(struct model *model)
{
    const int index = pick(model, false), parent = pick(model, true);
    const struct node *node = &model->nodes[index];
    const char *name = pick_name(model);
    const bool is_allowed = has(model, index, false) && has(model, parent, true) &&
                            (name == node->name || node->rights & PERMISSION_MODIFY);
    if (expect(model, is_allowed,
               inventory_move_item(ACTOR, node->id, model->nodes[parent].id, name, ERROR)))
        move(model, index, parent, name);
}

static void copy_item(struct model *model)
{
    const int index = pick(model, false), parent = pick(model, true);
    if (!has(model, parent, true))
        return; /* the copy would go to the usual folder */
    struct node node = model->nodes[index];
    const struct inventory_item wanted = {.folder_id = model->nodes[parent].id,
                                          .owner_id = model->owner_ids[model->owner],
                                          .name = ""};
    struct kept_item copy;
    if (!expect(model, has(model, index, false) && node.rights & PERMISSION_COPY,
                inventory_copy_item(model->scratch->db, model->owner_ids[node.owner], node.id,
                                    &wanted, &copy, ERROR)))
        return;
    node.id = copy.item.id;
    node.parent = parent;
    add(model, node);
}

static void link_item(struct model *model)
{
    int index = pick(model, false);
    const int parent = pick(model, true);
    if (model->nodes[index].is_folder)
        return;
    const lludp_uuid named_id = model->nodes[index].id;
    if (has(model, index, false) && model->nodes[index].is_link)
        index = find(model, model->nodes[index].target_id);
    const struct inventory_item wanted = {.folder_id = model->nodes[parent].id,
                                          .owner_id = model->owner_ids[model->owner],
                                          .name = pick_name(model),
                                          .description = ""};
    struct kept_item link;
    if (expect(model, has(model, index, false) && has(model, parent, true),
               inventory_link(model->scratch->db, named_id, &wanted, &link, ERROR)))
        add(model, (struct node){link.item.id, model->nodes[index].id, .parent = parent,
                                 .is_link = true, .name = wanted.name, .rights = PERMISSION_ALL});
}

static void remove_item(struct model *model)
{
    const int index = pick(model, false);
    struct node *node = &model->nodes[index];
    if (expect(model, has(model, index, false), inventory_remove_item(ACTOR, node->id, ERROR))) {
        node->is_gone = true;
        model->nodes[node->parent].version++;
    }
}

static void empty_or_remove_folder(struct model *model)
{
    const int index = pick(model, true);
    struct node *node = &model->nodes[index];
    const bool removes = dice_chance(&model->dice, 0.5);
    const bool is_allowed =
        has(model, index, true) && (removes ? !node->is_system : node->parent != NO_NODE);
    bool is_done;
    if (!expect(model, is_allowed,
                (removes ? inventory_remove_folder : inventory_purge_folder)(ACTOR, node->id,
                                                                             &is_done, ERROR)))
        return;
    assert_true(is_done);
    bool was_empty = true;
    for (int i = 0; i < model->count; i++) {
        if (i != index && !model->nodes[i].is_gone && lies_within(model, i, index)) {
            model->nodes[i].is_gone = true;
            was_empty = false;
        }
    }
    node->is_gone = removes;
    node->version += !was_empty;
    model->nodes[node->parent].version += removes;
}

static const struct node *check_node(struct model *model, lludp_uuid id, lludp_uuid parent_id,
                                     const char *name, bool is_folder)
{
    const int index = find(model, id);
    assert_true(index != NO_NODE && has(model, index, is_folder));
    const struct node *node = &model->nodes[index];
    assert_int_equal(node->parent, find(model, parent_id));
    if (node->name)
        assert_string_equal(name, node->name);
    return node;
}

static void check_item(const struct inventory_item *item, void *context)
{
    const struct node *node = check_node(context, item->id, item->folder_id, item->name, false);
    assert_true(lludp_uuid_equal(item->asset_id, node->target_id));
    assert_int_equal(item->owner_mask, node->rights);
    assert_int_equal(inventory_is_link(item), node->is_link);
}

static void check_folder(const struct inventory_folder *folder, void *context)
{
    struct model *model = context;
    const struct node *node = check_node(model, folder->id, folder->parent_id, folder->name, true);
    assert_int_equal(folder->version, node->version);
    const struct inventory_visitor visitor = {.item = check_item, .context = model};
    struct inventory_summary summary;
    assert_true(inventory_list_folder(ACTOR, folder->id, &visitor, &summary, ERROR));
    model->seen_count += (size_t)summary.child_count;
}

static void check_inventory(struct model *model)
{
    model->seen_count = 1;
    const struct inventory_visitor visitor = {.folder = check_folder, .context = model};
    assert_true(inventory_list_skeleton(ACTOR, &visitor, ERROR));
    size_t folder_count = 0, item_count = 0;
    for (int i = 0; i < model->count; i++) {
        folder_count += has(model, i, true);
        item_count += has(model, i, false);
    }
    assert_int_equal(model->seen_count, folder_count + item_count);
    int64_t counted;
    assert_true(db_query_integer(
        model->scratch->db, "SELECT item_count FROM inventory_sizes WHERE owner_id = $1",
        DB_ARGUMENTS(db_uuid(model->owner_ids[model->owner])), &counted, ERROR));
    assert_int_equal(counted, item_count);
}

static void note_system_folder(const struct inventory_folder *folder, void *context)
{
    struct model *model = context;
    const struct node node = {
        folder->id,        .owner = model->owner, .parent = find(model, folder->parent_id),
        .is_folder = true, .is_system = true,     .version = folder->version};
    model->nodes[model->count++] = node;
}

/* One transaction holds it all, so this also shows that no refusal spoils one. */
static bool play(struct db *db, void *context, struct error *error)
{
    static void (*const MOVES[])(struct model *) = {
        create_folder, create_folder, create_item, create_item, move_folder,           move_folder,
        move_item,     copy_item,     link_item,   remove_item, empty_or_remove_folder};
    struct model *model = context;
    for (model->owner = 0; model->owner < OWNERS; model->owner++) {
        const lludp_uuid owner_id = model->owner_ids[model->owner] = random_uuid();
        const struct inventory_visitor visitor = {.folder = note_system_folder, .context = model};
        if (!inventory_create_skeleton(db, owner_id, error) ||
            !inventory_list_skeleton(db, owner_id, &visitor, error))
            return false;
    }
    for (int step = 0; step < STEPS; step++) {
        model->owner = (int)dice_below(&model->dice, OWNERS);
        MOVES[dice_below(&model->dice, COUNT_OF(MOVES))](model);
        if (step % 20 == 0)
            check_inventory(model);
    }
    return true;
}

static void inventories_behave_as_a_plain_model_does(void **state)
{
    struct scratch *scratch = *state;
    static struct model model;
    for (unsigned seed = 1; seed <= seed_count(4); seed++) {
        model = (struct model){.scratch = scratch, .dice = {seed}};
        assert_succeeds(scratch, db_transaction(scratch->db, play, &model, &scratch->error));
        for (model.owner = 0; model.owner < OWNERS; model.owner++)
            check_inventory(&model);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {WORLD_TEST(inventories_behave_as_a_plain_model_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
