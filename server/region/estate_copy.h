/* A region's copy of its estate. Whoever has changed the estate, here or on another server, the
 * change takes effect through estate_copy_take_up(). */
#pragma once

#include "grid/estate.h"

struct agent;
struct notice;
struct region;

/* Before the region starts, once its world is loaded. */
bool estate_copy_load(struct region *region, struct db *db, struct error *error);

/* On the region's thread. Sets everyone's standing, sends away those now excluded and tells
 * viewers. An estate that is no newer than the copy is ignored. */
void estate_copy_take_up(struct region *region, const struct estate *estate);

/* From a job. If the tables are newer than the copy, the region takes them up before whatever this
 * thread posts to it next. */
bool estate_copy_refresh(struct region *region, struct db *db, struct error *error);

/* On the region's thread: NOTICE_ESTATE has it read the tables. If that fails, catching up tries
 * again. */
void estate_copy_take_notice(struct region *region, struct agent *recipient,
                             const struct notice *notice);
void estate_copy_catch_up(struct region *region);

/* Says in the agent's actor whether it owns or manages the estate. */
void estate_copy_set_standing(const struct region *region, struct agent *agent);
