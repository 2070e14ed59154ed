/* The bits of a permission mask, on objects and inventory items alike. */
#pragma once

enum {
    PERMISSION_TRANSFER = 0x2000,
    PERMISSION_MODIFY = 0x4000,
    PERMISSION_COPY = 0x8000,
    PERMISSION_MOVE = 0x80000,
    PERMISSION_ALL = 0x7FFFFFFF,
};
