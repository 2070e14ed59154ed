/* What people may do with an object. Only sales.h also tests its masks or its owner. */
#pragma once

#include "base/actor.h"
#include "world/land.h"
#include "world/ownership.h"

enum object_action {
    ACTION_MOVE,   /* also turn and grab */
    ACTION_MODIFY, /* size, shape, surfaces, flags, names; unlinking; moving one prim of several */
    /* Duplicate, take a copy, or take. Call ownership_pass() on what the actor gets. */
    ACTION_COPY,
    ACTION_TAKE,
    ACTION_DELETE, /* into the inventory of ownership_keeper_id(), whoever deletes it */
    ACTION_RETURN,
    ACTION_SET_TERMS, /* its masks, its lock and its group */
    ACTION_DEED,
    ACTION_SELL,            /* offer it for sale; see sales.h */
    ACTION_OVERRIDE,        /* its base mask, or any owner */
    ACTION_OPEN,            /* use the items in its contents, as far as their own masks allow */
    ACTION_CHANGE_CONTENTS, /* add, rename and delete items */
};

/* A refusal is an ERROR_REFUSED for the user. Only ACTION_RETURN reads `land`. ACTION_COPY,
 * ACTION_TAKE and ACTION_DEED read every prim and item; the others take constant time. */
bool rights_allow(const struct actor *actor, const struct land *land, const struct object *object,
                  enum object_action action, struct error *error);

/* Whether the actor may join `other` to `object`. */
bool rights_allow_linking(const struct actor *actor, const struct object *object,
                          const struct object *other, struct error *error);

/* Whether it is the owner, or handles the objects of the group that is. */
bool rights_as_owner(const struct actor *actor, const struct object *object);

/* PERMISSION_... bits over an item in the object's contents. A copy or a transfer is one to the
 * actor's own inventory. */
uint32_t rights_over_item(const struct actor *actor, const struct object *object,
                          const struct prim_item *item);

/* ACTION_OPEN, without the cause of a refusal. */
bool rights_allow_opening(const struct actor *actor, const struct object *object);

enum withdrawal { WITHDRAWAL_REFUSED, WITHDRAWAL_OF_COPY, WITHDRAWAL_OF_ORIGINAL };

/* What an actor that may open the object gets of that item. */
enum withdrawal rights_to_withdraw(const struct actor *actor, const struct object *object,
                                   const struct prim_item *item);

/* Whether the actor may put in an item of its own, over which it has `item_rights`. */
bool rights_allow_depositing(const struct actor *actor, const struct object *object,
                             uint32_t item_rights, bool is_script, struct error *error);

/* Whether an actor that may set its terms may set it to that group, or to none. */
bool rights_allow_group(const struct actor *actor, const struct object *object, lludp_uuid group_id,
                        struct error *error);

/* The LLUDP_OBJECT_... flags that tell a viewer its rights, each in constant time: for everyone,
 * added for the owner, and added for a god, a group's member or a trusted friend. */
uint32_t rights_flags_for_everyone(const struct prim *prim);
uint32_t rights_flags_for_owner(const struct prim *prim);
uint32_t rights_flags_for(const struct actor *actor, const struct prim *prim);
