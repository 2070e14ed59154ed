/* The visual parameters that AvatarAppearance carries, in its order. */
#pragma once

/* The protocol's numbers. */
enum wearable_type {
    NO_WEARABLE = -1,
    SHAPE,
    SKIN,
    HAIR,
    EYES,
    SHIRT,
    PANTS,
    SHOES,
    SOCKS,
    JACKET,
    GLOVES,
    UNDERSHIRT,
    UNDERPANTS,
    SKIRT,
    PHYSICS = 15,
};

struct parameter {
    int id;
    enum wearable_type wearable;
    float low, high, usual;
};

enum { PARAMETER_COUNT = 253 };

extern const struct parameter PARAMETERS[PARAMETER_COUNT];
