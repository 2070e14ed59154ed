/* The ways in which an object comes to cross a border. For the region's thread. Each only begins a
 * crossing; see convoys.h. */
#pragma once

#include "region/state.h"

/* Begins to move an object of the world by a checked transform of its root, whose position
 * convoys_can_reach(). The agent's right to move it has been checked. */
bool border_moves_by_edit(struct region *region, struct agent *agent, struct object *object,
                          const struct transform *transform, struct error *error);

/* For one that physics has brought to the edge. It keeps its body if it cannot set out. */
void border_moves_by_physics(struct region *region, struct object *object,
                             const struct impetus *impetus);

/* A new object that is meant for a neighbour is made at this side of the border, and sent on when
 * it has been added. Neither does anything to other objects. */
void border_moves_detain_new(const struct region *region, struct object *object);
void border_moves_send_new(struct region *region, struct object *object);
