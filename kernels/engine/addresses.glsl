// The large buffers are read as SHOAL_AT(type, array, index). Where the driver offers addresses, that costs no bounds
// check, and a buffer may be larger than a storage block. server/engine/addresses.c mirrors the table.
#if SHOAL_BY_ADDRESS
layout(std140, binding = SHOAL_ADDRESSES) uniform ShoalAddresses {
    uint64_t shoal_source4, shoal_source2, shoal_source1, shoal_target4, shoal_target2, shoal_target1, shoal_list;
    uint64_t shoal_starts, shoal_tiles, shoal_candidates, shoal_lists;
} shoal_addresses;

// A 64-bit product would cost three more instructions than these shifts.
#define SHOAL_BYTES_uint(count) (uint64_t(count) << 2)
#define SHOAL_BYTES_uvec2(count) (uint64_t(count) << 3)
#define SHOAL_BYTES_uvec4(count) (uint64_t(count) << 4)
#define SHOAL_BYTES_ShoalCandidates(count) (uint64_t(3u * count) << 4)
#define SHOAL_BUFFER(at, access, type, array)
#define SHOAL_AT(type, array, index) (*(type *)(shoal_addresses.array + SHOAL_BYTES_##type(uint(index))))
#else
#define SHOAL_BUFFER(at, access, type, array) layout(std430, binding = at) access buffer array##_block { type array[]; };
#define SHOAL_AT(type, array, index) array[index]
#endif
