/* ObjectAdd and ObjectShape have the same fields for a shape, in structs of different types. */
#pragma once

#include <lludp/entity.h>

/* The shears are signed, though the messages say otherwise. */
#define SHAPE_FROM(block)                                                                          \
    ((lludp_shape){.path_begin = (block)->path_begin,                                              \
                   .path_end = (block)->path_end,                                                  \
                   .profile_begin = (block)->profile_begin,                                        \
                   .profile_end = (block)->profile_end,                                            \
                   .profile_hollow = (block)->profile_hollow,                                      \
                   .path_curve = (block)->path_curve,                                              \
                   .profile_curve = (block)->profile_curve,                                        \
                   .path_scale_x = (block)->path_scale_x,                                          \
                   .path_scale_y = (block)->path_scale_y,                                          \
                   .path_shear_x = (int8_t)(block)->path_shear_x,                                  \
                   .path_shear_y = (int8_t)(block)->path_shear_y,                                  \
                   .path_twist = (block)->path_twist,                                              \
                   .path_twist_begin = (block)->path_twist_begin,                                  \
                   .path_radius_offset = (block)->path_radius_offset,                              \
                   .path_taper_x = (block)->path_taper_x,                                          \
                   .path_taper_y = (block)->path_taper_y,                                          \
                   .path_revolutions = (block)->path_revolutions,                                  \
                   .path_skew = (block)->path_skew})
