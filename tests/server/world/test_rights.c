/* Action by role, and what becomes of masks when an object or its item changes hands. */
#include "world/rights.h"

#include <stdlib.h>

#include "server/world/building.h"
#include "world/crowd.h"
#include "world/prim_items.h"

enum {
    ALL = PERMISSION_ALL,
    C = PERMISSION_COPY,
    M = PERMISSION_MODIFY,
    T = PERMISSION_TRANSFER,
    V = PERMISSION_MOVE,
    RIGHTS = C | M | T,
    ASSET_OBJECT = 6,
};

#define ID(number) ((lludp_uuid){{(uint8_t)(number)}})
#define GROUP_ID ID(100)

/* The columns of the table. */
enum role { OWNER, STRANGER, FRIEND, MEMBER, OFFICER, LANDLORD, MANAGER, GOD, ROLE_COUNT };

#define ID_OF(role) ID((role) + 1)

static const struct membership PLAIN = {{{100}}, 0};
static const struct membership HANDLER = {{{100}}, POWER_MANIPULATE_OBJECTS | POWER_SELL_OBJECTS};
static const struct membership DEEDER = {{{100}}, POWER_DEED_OBJECTS};
static const lludp_uuid TRUSTER = {{OWNER + 1}};

static const struct actor ACTORS[ROLE_COUNT] = {
    [OWNER] = {{{OWNER + 1}}, .groups = &DEEDER, .group_count = 1},
    [STRANGER] = {.id = {{STRANGER + 1}}},
    [FRIEND] = {{{FRIEND + 1}}, .trusting_friends = &TRUSTER, .trusting_friend_count = 1},
    [MEMBER] = {{{MEMBER + 1}}, .groups = &PLAIN, .group_count = 1},
    [OFFICER] = {{{OFFICER + 1}}, .groups = &HANDLER, .group_count = 1},
    [LANDLORD] = {.id = {{LANDLORD + 1}}},
    [MANAGER] = {{{MANAGER + 1}}, .manages_estate = true},
    [GOD] = {{{GOD + 1}}, .god_level = 200},
};

static struct prim_item *hold(struct prim *prim, const char *name, uint32_t rights, uint32_t next)
{
    struct error error;
    const struct prim_item item = {.name = (char *)name,
                                   .description = "",
                                   .asset_type = ASSET_OBJECT,
                                   .permissions = {rights, rights, 0, 0, next}};
    assert_true(prim_items_add(prim, &item, &error));
    return &prim->items[prim->item_count - 1];
}

static struct object *build(uint32_t rights, uint32_t next_owner)
{
    struct object *object = build_boxes(2);
    object->owner_id = ID_OF(OWNER);
    object->group_id = GROUP_ID;
    for (size_t i = 0; i < object->prim_count; i++)
        object->prims[i]->permissions = (struct permissions){rights, rights, 0, 0, next_owner};
    return object;
}

static int set_up(void **state)
{
    struct error error;
    *state = world_create_fresh(256, "Land", ID_OF(LANDLORD), &error);
    return *state ? 0 : -1;
}

enum { WORN = 1, DEEDED = 2, LOCKED = 4 };

static const struct situation {
    const char *name;
    uint32_t rights, group, everyone, contents;
    unsigned is;
    /* For each action in order, who may: owner, stranger, friend, member, officer, landlord,
     * manager, god. */
    const char *allowed[ACTION_CHANGE_CONTENTS + 1];
} SITUATIONS[] = {
    /* clang-format off */
    /*    move        modify      copy        take        delete      return
     *    terms       deed        sell        override    open        contents */
    {"private", ALL, 0, 0, ALL, 0,
     {"o.f....g", "o.f....g", "o.f....g", "o.f....g", "o.f....g", "o....lmg",
      "o......g", "o......g", "o......g", ".......g", "o.f....g", "o.f....g"}},
    {"shared with its group", ALL, M | C | V, 0, ALL, 0,
     {"o.fmo..g", "o.fmo..g", "o.fmo..g", "o.f....g", "o.fmo..g", "o....lmg",
      "o......g", "o......g", "o......g", ".......g", "o.fmo..g", "o.fmo..g"}},
    {"open to everyone", ALL, 0, ALL, ALL, 0,
     {"osfmolmg", "o.f....g", "osfmolmg", "o.f....g", "o.f....g", "o....lmg",
      "o......g", "o......g", "o......g", ".......g", "o.f....g", "o.f....g"}},
    {"locked", ALL, M | C | V, V, ALL, LOCKED,
     {".......g", ".......g", "o.fmo..g", "o.f....g", "o.f....g", "o....lmg",
      "o......g", "o......g", "o......g", ".......g", "o.f....g", ".......g"}},
    {"no modify", ALL & ~M, M | V, 0, ALL, 0,
     {"o.fmo..g", ".......g", "o.f....g", "o.f....g", "o.f....g", "o....lmg",
      "o......g", "o......g", "o......g", ".......g", "o.f....g", ".......g"}},
    {"no copy", ALL & ~C, C, C, ALL, 0,
     {"o.f....g", "o.f....g", ".......g", "o.f....g", "o.f....g", "o....lmg",
      "o......g", "o......g", "o......g", ".......g", "o.f....g", "o.f....g"}},
    {"no transfer", ALL & ~T, C, C, ALL, 0,
     {"o.f....g", "o.f....g", "o......g", "o......g", "o.f....g", "o....lmg",
      "o......g", ".......g", "o......g", ".......g", "o.f....g", "o.f....g"}},
    {"no-copy contents", ALL, C, C, ALL & ~C, 0,
     {"o.f....g", "o.f....g", ".......g", "o.f....g", "o.f....g", "o....lmg",
      "o......g", "o......g", "o......g", ".......g", "o.f....g", "o.f....g"}},
    {"no-transfer contents", ALL, C, C, ALL & ~T, 0,
     {"o.f....g", "o.f....g", "o......g", "o......g", "o.f....g", "o....lmg",
      "o......g", ".......g", "o......g", ".......g", "o.f....g", "o.f....g"}},
    {"deeded", ALL, 0, 0, ALL, DEEDED,
     {"....o..g", "....o..g", "....o..g", "....o..g", "....o..g", "....olmg",
      "....o..g", ".......g", "....o..g", ".......g", "....o..g", "....o..g"}},
    {"deeded and shared", ALL, M | V, 0, ALL, DEEDED,
     {"o..mo..g", "o..mo..g", "....o..g", "....o..g", "o..mo..g", "....olmg",
      "....o..g", ".......g", "....o..g", ".......g", "o..mo..g", "o..mo..g"}},
    {"worn", ALL, ALL, ALL, ALL, WORN,
     {"o.......", "o.......", "........", "........", "........", "........",
      "o.......", "........", "........", "........", "o.......", "o......."}},
    /* clang-format on */
};

static struct object *arrange(const struct situation *situation, struct avatar *wearer)
{
    struct object *object = build(situation->rights, ALL);
    hold(object->prims[1], "Key", situation->contents, ALL);
    if (situation->is & DEEDED)
        ownership_deed(object, GROUP_ID);
    object_root(object)->permissions.group = situation->group;
    object_root(object)->permissions.everyone = situation->everyone;
    if (situation->is & LOCKED)
        ownership_change_mask(object, MASK_OWNER, M | V, false);
    object->wearer = situation->is & WORN ? wearer : NULL;
    return object;
}

static void check_role(const struct world *world, const struct situation *situation,
                       const struct object *object, enum role role)
{
    for (enum object_action action = 0; action <= ACTION_CHANGE_CONTENTS; action++) {
        struct error error = {0};
        const bool may = rights_allow(&ACTORS[role], &world->land, object, action, &error);
        if (may != (situation->allowed[action][role] != '.'))
            fail_msg("%s: role %d, action %d: %s", situation->name, role, action, error.text);
        assert_true(may || (error.kind == ERROR_REFUSED && *error.text));
    }
    const struct prim *child = object->prims[1];
    const bool is_owner = lludp_uuid_equal(ID_OF(role), object->owner_id);
    const uint32_t flags = rights_flags_for_everyone(child) |
                           (is_owner ? rights_flags_for_owner(child) : 0) |
                           rights_flags_for(&ACTORS[role], child);
    assert_int_equal(!!(flags & LLUDP_OBJECT_MOVE), situation->allowed[ACTION_MOVE][role] != '.');
    assert_int_equal(!!(flags & LLUDP_OBJECT_MODIFY),
                     situation->allowed[ACTION_MODIFY][role] != '.');
    assert_int_equal(!!(flags & LLUDP_OBJECT_GROUP_OWNED), !!(situation->is & DEEDED));
}

static void each_role_may_do_exactly_what_the_table_says_and_its_flags_agree(void **state)
{
    struct avatar wearer = {0};
    for (size_t i = 0; i < sizeof SITUATIONS / sizeof SITUATIONS[0]; i++) {
        struct object *object = arrange(&SITUATIONS[i], &wearer);
        for (enum role role = 0; role < ROLE_COUNT; role++)
            check_role(*state, &SITUATIONS[i], object, role);
        object_destroy(object);
    }
}

static void assert_refused(const struct actor *actor, const struct object *object,
                           enum object_action action, const char *words)
{
    struct error error;
    assert_false(rights_allow(actor, NULL, object, action, &error));
    assert_non_null(strstr(error.text, words));
}

static void a_refusal_names_its_cause(void **state)
{
    (void)state;
    struct object *object = build(ALL, ALL);
    assert_refused(&ACTORS[STRANGER], object, ACTION_COPY, "not yours");
    assert_refused(&ACTORS[OWNER], object, ACTION_OVERRIDE, "administrator");
    assert_refused(&(struct actor){.id = ID_OF(OWNER)}, object, ACTION_DEED, "does not let you");
    ownership_change_mask(object, MASK_OWNER, M | V, false);
    assert_refused(&ACTORS[OWNER], object, ACTION_MOVE, "locked");
    assert_refused(&ACTORS[STRANGER], object, ACTION_MOVE, "not yours");
    ownership_change_mask(object, MASK_BASE, M, false);
    assert_refused(&ACTORS[OWNER], object, ACTION_MODIFY, "no right to modify");
    object->prims[1]->permissions.base &= ~(uint32_t)T;
    assert_refused(&ACTORS[FRIEND], object, ACTION_COPY, "another owner");
    object->prims[1]->permissions.base &= ~(uint32_t)C;
    assert_refused(&ACTORS[OWNER], object, ACTION_COPY, "may not be copied");
    object->group_id = ID(0);
    assert_refused(&ACTORS[OWNER], object, ACTION_DEED, "no group");
    object_destroy(object);
}

static void each_kind_of_object_on_a_groups_land_takes_its_own_power_to_return(void **state)
{
    struct world *world = *state;
    struct parcel *parcel = world->land.parcels[0];
    parcel->is_group_owned = true;
    parcel->owner_id = parcel->group_id = GROUP_ID;
    const uint64_t powers[] = {POWER_RETURN_OTHERS, POWER_RETURN_GROUP_SET,
                               POWER_RETURN_GROUP_OWNED};
    for (size_t kind = 0; kind < 3; kind++) {
        struct object *object = build(ALL, ALL);
        object->group_id = kind == 0 ? ID(0) : GROUP_ID;
        if (kind == 2)
            ownership_deed(object, GROUP_ID);
        for (size_t held = 0; held < 3; held++) {
            const struct membership role = {GROUP_ID, powers[held]};
            const struct actor actor = {ID(50), .groups = &role, .group_count = 1};
            struct error error;
            assert_int_equal(rights_allow(&actor, &world->land, object, ACTION_RETURN, &error),
                             held == kind);
        }
        assert_true(lludp_uuid_equal(ownership_keeper_id(object), ID_OF(OWNER)));
        object_destroy(object);
    }
}

static void linking_needs_one_owner_and_the_right_to_modify_both(void **state)
{
    (void)state;
    struct error error;
    struct object *a = build(ALL, ALL), *b = build(ALL & ~C, ALL), *fixed = build(ALL & ~M, ALL);
    assert_true(rights_allow_linking(&ACTORS[FRIEND], a, b, &error));
    assert_false(rights_allow_linking(&ACTORS[STRANGER], a, b, &error));
    assert_false(rights_allow_linking(&ACTORS[OWNER], a, fixed, &error));
    ownership_pass(b, ID_OF(GOD));
    assert_false(rights_allow_linking(&ACTORS[GOD], a, b, &error));
    object_destroy(a);
    object_destroy(b);
    object_destroy(fixed);
}

static void only_members_set_a_group_and_nobody_takes_an_object_from_one(void **state)
{
    (void)state;
    struct error error;
    struct object *object = build(ALL, ALL);
    assert_true(rights_allow_group(&ACTORS[OWNER], object, ID(0), &error));
    assert_false(rights_allow_group(&ACTORS[OWNER], object, ID(101), &error));
    assert_false(rights_allow_group(&ACTORS[OWNER], object, ID_OF(OWNER), &error));
    object->group_id = ID(0);
    assert_true(rights_allow_group(&ACTORS[OWNER], object, GROUP_ID, &error));
    ownership_deed(object, GROUP_ID);
    assert_false(rights_allow_group(&ACTORS[OFFICER], object, ID(0), &error));
    object_destroy(object);
}

static void items_enter_and_leave_by_their_own_masks(void **state)
{
    (void)state;
    struct error error;
    struct object *object = build(ALL, ALL);
    struct prim *root = object_root(object);
    root->permissions.group = M;
    const struct {
        uint32_t rights;
        enum withdrawal by_owner, by_friend;
    } ITEMS[] = {
        {ALL, WITHDRAWAL_OF_COPY, WITHDRAWAL_OF_COPY},
        {ALL & ~C, WITHDRAWAL_OF_ORIGINAL, WITHDRAWAL_OF_ORIGINAL},
        {ALL & ~T, WITHDRAWAL_OF_COPY, WITHDRAWAL_REFUSED},
        {M, WITHDRAWAL_OF_ORIGINAL, WITHDRAWAL_REFUSED},
    };
    for (size_t i = 0; i < sizeof ITEMS / sizeof ITEMS[0]; i++) {
        const struct prim_item *item = hold(root, "Key", ITEMS[i].rights, ALL);
        assert_int_equal(rights_to_withdraw(&ACTORS[OWNER], object, item), ITEMS[i].by_owner);
        assert_int_equal(rights_to_withdraw(&ACTORS[FRIEND], object, item), ITEMS[i].by_friend);
        assert_int_equal(rights_to_withdraw(&ACTORS[MEMBER], object, item), WITHDRAWAL_REFUSED);
    }
    assert_true(rights_allow_depositing(&ACTORS[OWNER], object, C, true, &error));
    assert_false(rights_allow_depositing(&ACTORS[FRIEND], object, C, false, &error));
    assert_false(rights_allow_depositing(&ACTORS[STRANGER], object, ALL, false, &error));
    root->flags |= LLUDP_OBJECT_ALLOWS_DROP;
    assert_true(rights_allow_depositing(&ACTORS[STRANGER], object, ALL, false, &error));
    assert_false(rights_allow_depositing(&ACTORS[STRANGER], object, ALL, true, &error));
    object_destroy(object);
}

static void no_mask_gains_what_the_base_lacks_and_a_next_owner_can_copy_or_transfer(void **state)
{
    (void)state;
    struct object *object = build(M | C | V, C | V);
    const struct permissions *masks = &object->prims[1]->permissions;
    for (enum mask_field field = MASK_OWNER; field <= MASK_NEXT_OWNER; field *= 2)
        ownership_change_mask(object, field, UINT32_MAX, true);
    const struct permissions widest = {M | C | V, M | C | V, M | V, V, M | C | V};
    assert_memory_equal(masks, &widest, sizeof widest);
    ownership_change_mask(object, MASK_BASE, T, true);
    ownership_change_mask(object, MASK_NEXT_OWNER, RIGHTS, false);
    assert_int_equal(masks->next_owner, T | V);
    ownership_change_mask(object, MASK_OWNER, C | T, false);
    assert_int_equal(masks->owner, RIGHTS | V);
    object_destroy(object);
}

static uint32_t rights_in(struct permissions masks)
{
    return masks.base & masks.owner & RIGHTS;
}

static void passing_an_object_on_narrows_every_prim_and_item(void **state)
{
    (void)state;
    struct object *object = build(ALL, M | C);
    const struct prim_item *item = hold(object->prims[1], "Key", ALL, T);
    object_root(object)->sale_type = 1;
    ownership_change_mask(object, MASK_EVERYONE, C, true);
    ownership_change_mask(object, MASK_OWNER, M | V, false);
    ownership_pass(object, ID_OF(OWNER));
    assert_int_equal(rights_in(item->permissions), RIGHTS);

    ownership_pass(object, ID_OF(STRANGER));
    const struct permissions given = {M | C | V, M | C | V, 0, 0, M | C | V};
    assert_memory_equal(&object->prims[0]->permissions, &given, sizeof given);
    assert_memory_equal(&object->prims[1]->permissions, &given, sizeof given);
    assert_int_equal(rights_in(item->permissions), T);
    assert_true(item->flags & ITEM_PASSED_ON);
    assert_true(lludp_uuid_equal(item->last_owner_id, ID_OF(OWNER)));
    assert_true(lludp_uuid_is_null(object->group_id) && object_root(object)->sale_type == 0);
    assert_int_equal(rights_in(ownership_item_masks(object)), M);
    object_destroy(object);
}

static void a_child_that_the_next_owner_may_not_modify_protects_the_whole_object(void **state)
{
    (void)state;
    struct object *object = build(ALL, ALL);
    object->prims[1]->permissions.next_owner = C | T;
    ownership_pass(object, ID_OF(STRANGER));
    assert_refused(&ACTORS[STRANGER], object, ACTION_MODIFY, "no right to modify");
    object_destroy(object);
}

/* The object's prims and the item inside have these next-owner masks when it is taken. Its item's
 * is then `edited`, unless that is 0, and it changes hands. */
static const struct history {
    uint32_t next, next_inside, edited;
    int gift_count; /* the second gives it back */
    uint32_t rights, next_after, rights_inside;
} HISTORIES[] = {
    {T, T, 0, 0, RIGHTS, T, RIGHTS},      {T, RIGHTS, M | C, 0, RIGHTS, M | C, RIGHTS},
    {RIGHTS, C, 0, 1, RIGHTS, RIGHTS, C}, {M | T, RIGHTS, 0, 1, M | T, M | T, RIGHTS},
    {RIGHTS, RIGHTS, T, 1, T, T, RIGHTS}, {T, C | T, RIGHTS, 1, RIGHTS, RIGHTS, C | T},
    {RIGHTS, T, 0, 2, RIGHTS, RIGHTS, T},
};

static void an_object_follows_what_happened_to_its_item(void **state)
{
    (void)state;
    for (size_t i = 0; i < sizeof HISTORIES / sizeof HISTORIES[0]; i++) {
        const struct history *history = &HISTORIES[i];
        struct object *object = build(ALL, history->next | V);
        const struct prim_item *inside = hold(object->prims[1], "Key", ALL, history->next_inside);
        struct item_terms item = {ID_OF(history->gift_count == 1 ? STRANGER : OWNER),
                                  .masks = ownership_item_masks(object)};
        if (history->edited)
            item.masks.next_owner = history->edited | V;
        if (history->gift_count > 0)
            item.masks = permissions_passed_on(item.masks);
        item.flags = history->gift_count == 2 ? ITEM_PASSED_ON : 0;

        ownership_follow_item(&object, 1, &item);
        assert_true(lludp_uuid_equal(object->owner_id, item.owner_id));
        for (size_t link = 0; link < object->prim_count; link++) {
            const struct permissions masks = object->prims[link]->permissions;
            assert_int_equal(rights_in(masks), history->rights);
            assert_int_equal(masks.next_owner & RIGHTS, history->next_after);
        }
        assert_int_equal(rights_in(inside->permissions), history->rights_inside);
        object_destroy(object);
    }
}

static void a_lock_stays_with_the_object_and_hides_no_lost_right(void **state)
{
    (void)state;
    struct object *object = build(ALL, ALL);
    ownership_change_mask(object, MASK_OWNER, M | V, false);
    struct item_terms item = {ID_OF(OWNER), .masks = ownership_item_masks(object)};
    assert_int_equal(rights_in(item.masks), RIGHTS);
    item.masks.owner &= ~(uint32_t)M;
    ownership_follow_item(&object, 1, &item);
    assert_refused(&ACTORS[OWNER], object, ACTION_MOVE, "locked");
    ownership_change_mask(object, MASK_OWNER, M | V, true);
    assert_refused(&ACTORS[OWNER], object, ACTION_MODIFY, "no right to modify");
    object_destroy(object);
}

static void one_of_several_objects_in_an_item_does_not_narrow_the_others(void **state)
{
    (void)state;
    struct object *objects[] = {build(ALL, ALL), build(ALL, T | V)};
    const struct permissions masks =
        ownership_join_masks(ownership_item_masks(objects[0]), ownership_item_masks(objects[1]));
    ownership_follow_item(
        objects, 2, &(struct item_terms){ID_OF(STRANGER), .masks = permissions_passed_on(masks)});
    assert_int_equal(rights_in(object_root(objects[0])->permissions), RIGHTS);
    assert_int_equal(rights_in(object_root(objects[1])->permissions), T);
    object_destroy(objects[0]);
    object_destroy(objects[1]);
}

static void no_two_items_of_a_prim_get_the_same_name(void **state)
{
    (void)state;
    struct object *object = build(ALL, ALL);
    struct prim *prim = object_root(object);
    const char *const names[] = {"Key", "Key 1", "Key 2"};
    for (size_t i = 0; i < 3; i++)
        assert_string_equal(hold(prim, "Key", ALL, ALL)->name, names[i]);
    prim_items_remove(prim, &prim->items[1]);
    assert_string_equal(hold(prim, "Key", ALL, ALL)->name, "Key 1");
    char longest[PRIM_MAX_TEXT_BYTES + 1] = {0};
    memset(longest, 'x', PRIM_MAX_TEXT_BYTES);
    assert_string_equal(hold(prim, longest, ALL, ALL)->name, longest);
    assert_non_null(strstr(hold(prim, longest, ALL, ALL)->name, "x 1"));
    assert_int_equal(prim->contents_serial, 7);
    object_destroy(object);
}

#define LAND_TEST(test) cmocka_unit_test_setup_teardown(test, set_up, world_tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAND_TEST(each_role_may_do_exactly_what_the_table_says_and_its_flags_agree),
        cmocka_unit_test(a_refusal_names_its_cause),
        LAND_TEST(each_kind_of_object_on_a_groups_land_takes_its_own_power_to_return),
        cmocka_unit_test(linking_needs_one_owner_and_the_right_to_modify_both),
        cmocka_unit_test(only_members_set_a_group_and_nobody_takes_an_object_from_one),
        cmocka_unit_test(items_enter_and_leave_by_their_own_masks),
        cmocka_unit_test(no_mask_gains_what_the_base_lacks_and_a_next_owner_can_copy_or_transfer),
        cmocka_unit_test(passing_an_object_on_narrows_every_prim_and_item),
        cmocka_unit_test(a_child_that_the_next_owner_may_not_modify_protects_the_whole_object),
        cmocka_unit_test(an_object_follows_what_happened_to_its_item),
        cmocka_unit_test(a_lock_stays_with_the_object_and_hides_no_lost_right),
        cmocka_unit_test(one_of_several_objects_in_an_item_does_not_narrow_the_others),
        cmocka_unit_test(no_two_items_of_a_prim_get_the_same_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
