/* The half of a body's step that meets the world. Only body.c uses it. */
#pragma once

#include "world/body.h"

enum travel_outcome { TRAVEL_AS_BEFORE, TRAVEL_LOST_FLOOR, TRAVEL_LANDED };

/* Carries the body along its drive, and renews its contact. */
enum travel_outcome travel(struct body *body, struct world *world, float seconds);

/* Moves it to a free place, and renews its contact. If `seeks_floor`, it is put on a floor that is
 * within a step, and the result says whether anything holds it up. */
bool travel_settle(struct body *body, struct world *world, bool seeks_floor);
