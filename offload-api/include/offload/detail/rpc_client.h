/* A client of LLVM's RPC, behind the `printf` and the heap of `ol cc`.
 *
 * The active lanes of a wave open a port together and make each step together.
 * The client owns a port while its two flags are equal, and hands it over by
 * flipping its own after a release fence. */
#ifndef OFFLOAD_DETAIL_RPC_CLIENT_H
#define OFFLOAD_DETAIL_RPC_CLIENT_H

#include <gpuintrin.h>
#include <stdbool.h>
#include <stdint.h>

#define OLX_RPC_STEP static inline __attribute__((always_inline, convergent))

typedef struct {
  uint64_t LaneMask;
  uint32_t Opcode;
  /* Padding in LLVM, whose server takes the device's usual size of a wave. */
  uint32_t NumLanes;
} olx_rpc_header_t;

/* The loader fills it in. LLVM 22's has no doorbell. */
typedef struct {
  uint32_t NumPorts;
#ifdef OLX_RPC_WITH_DOORBELL
  void *Doorbell;
#endif
  uint32_t *Inbox, *Outbox;
  olx_rpc_header_t *Headers;
  uint64_t *Packets;
#ifdef OLX_RPC_WITH_DOORBELL
  uint32_t Locks[512];
#else
  uint32_t Locks[128];
#endif
} olx_rpc_client_t;

#ifdef __cplusplus
/* Inline, so that an image whose calls are optimized away has none. */
extern "C" {
inline
    __attribute__((visibility("protected"))) olx_rpc_client_t __llvm_rpc_client;
}
#else
__attribute__((weak,
               visibility("protected"))) olx_rpc_client_t __llvm_rpc_client;
#endif

typedef struct {
  uint64_t Mask;
  /* This lane's eight words. */
  uint64_t *Packet;
  uint32_t Index, Flag;
  bool IsFirstLane, HasJustReceived, Owns;
} olx_rpc_port_t;

#define OLX_RPC_LOAD(Address, Scope)                                           \
  __scoped_atomic_load_n(Address, __ATOMIC_RELAXED, __MEMORY_SCOPE_##Scope)
#define OLX_RPC_FENCE(Order, Scope)                                            \
  __scoped_atomic_thread_fence(__ATOMIC_##Order, __MEMORY_SCOPE_##Scope)

OLX_RPC_STEP void olxRpcUnlock(uint32_t Index) {
  OLX_RPC_FENCE(RELEASE, DEVICE);
  __scoped_atomic_fetch_and(&__llvm_rpc_client.Locks[Index / 32],
                            ~(1u << Index % 32), __ATOMIC_RELAXED,
                            __MEMORY_SCOPE_DEVICE);
}

/* Locks a port if it is free and the server has finished with it. */
OLX_RPC_STEP bool olxRpcTryPort(uint32_t Index, uint32_t *Flag) {
  olx_rpc_client_t *Client = &__llvm_rpc_client;
  uint32_t *Lock = &Client->Locks[Index / 32], Bit = 1u << Index % 32;
  if (OLX_RPC_LOAD(Lock, DEVICE) & Bit ||
      __scoped_atomic_fetch_or(Lock, Bit, __ATOMIC_RELAXED,
                               __MEMORY_SCOPE_DEVICE) &
          Bit)
    return false;
  OLX_RPC_FENCE(ACQUIRE, DEVICE);
  *Flag = OLX_RPC_LOAD(&Client->Outbox[Index], SYSTEM);
  if (*Flag == OLX_RPC_LOAD(&Client->Inbox[Index], SYSTEM))
    return true;
  olxRpcUnlock(Index);
  return false;
}

OLX_RPC_STEP olx_rpc_port_t olxRpcOpen(uint32_t Opcode) {
  olx_rpc_client_t *Client = &__llvm_rpc_client;
  /* A loader that does not know the protocol has left it empty. */
  if (!Client->NumPorts)
    __builtin_trap();
  /* The lane's own bit is set already, but makes the mask depend on the lane.
   * NVIDIA's assembler would else take it for the same in all lanes that run
   * together, and when two calls of one wave meet, let one skip a barrier. */
  uint64_t Mask = __gpu_lane_mask() | 1ull << __gpu_lane_id();
  bool IsFirst = __gpu_lane_id() == (uint32_t)__builtin_ctzll(Mask);
  uint32_t Index = 0, Flag = 0;
  if (IsFirst) {
    Index = __gpu_block_id_x() * 33 + __gpu_thread_id_x() / __gpu_num_lanes();
    while (!olxRpcTryPort(Index %= Client->NumPorts, &Flag)) {
      __gpu_thread_suspend();
      ++Index;
    }
    Client->Headers[Index].LaneMask = Mask;
    Client->Headers[Index].Opcode = Opcode;
    Client->Headers[Index].NumLanes = __gpu_num_lanes();
  }
  __gpu_sync_lane(Mask);
  Index = __gpu_read_first_lane_u32(Mask, Index);
  Flag = __gpu_read_first_lane_u32(Mask, Flag);
  uint64_t *Packet =
      Client->Packets + 8 * (Index * __gpu_num_lanes() + __gpu_lane_id());
  olx_rpc_port_t Port = {Mask, Packet, Index, Flag, IsFirst, false, true};
  return Port;
}

/* Waits for the port, and gives this lane's packet to fill or to read. */
OLX_RPC_STEP uint64_t *olxRpcPacket(olx_rpc_port_t *Port) {
  if (!Port->Owns) {
    uint32_t *Inbox = &__llvm_rpc_client.Inbox[Port->Index];
    while (Port->IsFirstLane && OLX_RPC_LOAD(Inbox, SYSTEM) != Port->Flag)
      __gpu_thread_suspend();
    __gpu_sync_lane(Port->Mask);
    OLX_RPC_FENCE(ACQUIRE, SYSTEM);
    Port->Owns = true;
  }
  return Port->Packet;
}

/* Sends the packet that was filled. */
OLX_RPC_STEP void olxRpcSend(olx_rpc_port_t *Port) {
  __gpu_sync_lane(Port->Mask);
  OLX_RPC_FENCE(RELEASE, SYSTEM);
  __gpu_sync_lane(Port->Mask);
  Port->Flag ^= 1;
  if (Port->IsFirstLane)
    __scoped_atomic_store_n(&__llvm_rpc_client.Outbox[Port->Index], Port->Flag,
                            __ATOMIC_RELAXED, __MEMORY_SCOPE_SYSTEM);
  Port->Owns = Port->HasJustReceived = false;
}

OLX_RPC_STEP const volatile uint64_t *olxRpcReceive(olx_rpc_port_t *Port) {
  if (Port->HasJustReceived)
    olxRpcSend(Port);
  Port->HasJustReceived = true;
  return olxRpcPacket(Port);
}

/* On NVIDIA's GPUs a ballot also counts lanes outside its mask that happen to
 * run the same instruction, such as those of another call. */
OLX_RPC_STEP bool olxRpcAny(const olx_rpc_port_t *Port, bool Holds) {
  return (__gpu_ballot(Port->Mask, Holds) & Port->Mask) != 0;
}

/* The length, then the bytes, in as many packets as the longest lane needs. */
OLX_RPC_STEP void olxRpcSendBytes(olx_rpc_port_t *Port, const void *Bytes,
                                  uint64_t Size) {
  uint64_t Sent = 0;
#pragma nounroll
  for (int Word = 1; Word || olxRpcAny(Port, Sent < Size); Word = 0) {
    uint64_t *Packet = olxRpcPacket(Port);
    if (Word)
      Packet[0] = Size;
    /* Whole words, as each store crosses the bus by itself. */
#pragma nounroll
    for (int Next = Word; Next < 8 && Sent < Size; ++Next) {
      uint64_t Value = 0;
#pragma nounroll
      for (int Shift = 0; Shift < 64 && Sent < Size; Shift += 8)
        Value |= (uint64_t)((const unsigned char *)Bytes)[Sent++] << Shift;
      Packet[Next] = Value;
    }
    olxRpcSend(Port);
  }
}

OLX_RPC_STEP void olxRpcClose(olx_rpc_port_t *Port) {
  __gpu_sync_lane(Port->Mask);
  if (Port->IsFirstLane)
    olxRpcUnlock(Port->Index);
  __gpu_sync_lane(Port->Mask);
}

#endif
