/* Whether what viewers extrapolate for a moving entity is still near the truth. This is judged once
 * per entity, not once per viewer. */
#pragma once

#include <lludp/entity.h>

bool motion_is_at_rest(const lludp_motion *motion);

/* `told` is what viewers were last sent, `elapsed_ms` ago. */
bool motion_has_drifted(const lludp_motion *told, const lludp_motion *actual, uint64_t elapsed_ms);
