/* Copies. A driver moves pageable memory with one thread's memcpy, far below the speed of the bus. So a large copy goes
 * in segments through two pinned staging buffers: the host's threads fill or drain one while the GPU moves the
 * other. */
#include "backends/gpu/replay.h"

#include "memory/block.h"

enum { SEGMENT_BYTES = 8 << 20, LEAST_STAGED_BYTES = 2 * SEGMENT_BYTES };

static ek_space space_of(const ek_device *device, ek_bytes bytes) {
  ek_block_info block;
  int ordinal = 0;
  return ek_handle_lookup(&block, bytes.handle) ? block.place.space : device->backend->locate(bytes.data, &ordinal);
}

bool ek_copy_is_pageable(const ek_device *device, const ek_command *command) {
  return space_of(device, command->to) == EK_HOST || space_of(device, command->from) == EK_HOST;
}

/* False if there is no memory for them, and then the driver does the whole copy. */
static bool open_staging_buffers(ek_stream *stream) {
  for (int k = 0; k < EK_STAGING_BUFFERS; k++)
    if (!stream->staged[k] && stream->driver->create_event(&stream->staged[k], false)) return false;
  if (!stream->staging)
    stream->staging = ek_gpu_allocate(stream->device, EK_PINNED, (size_t)EK_STAGING_BUFFERS * SEGMENT_BYTES);
  return stream->staging != NULL;
}

/* Moves one segment between its staging buffer and the device, or else between that buffer and the host. The host's
 * half first waits until the GPU has finished with the buffer. A segment outside the copy is skipped. */
static ek_driver_result move_segment(const ek_stream *stream, const ek_command *copy, ek_index segment, bool upload,
                                     bool by_device) {
  const ek_index offset = segment * SEGMENT_BYTES;
  if (offset < 0 || offset >= (ek_index)copy->size) return 0;
  char *const buffer = stream->staging + segment % EK_STAGING_BUFFERS * SEGMENT_BYTES;
  const bool fills_buffer = upload != by_device;
  const ek_command move = {.kind = EK_COMMAND_COPY,
                           .to = {.data = fills_buffer ? buffer : (char *)copy->to.data + offset},
                           .from = {.data = fills_buffer ? (char *)copy->from.data + offset : buffer},
                           .size = (size_t)ek_min_index(SEGMENT_BYTES, (ek_index)copy->size - offset)};
  ek_driver_event *const moved = stream->staged[segment % EK_STAGING_BUFFERS];
  if (by_device) {
    const ek_driver_result result = stream->driver->copy(stream->handle, move.to.data, move.from.data, move.size);
    return result ? result : stream->driver->record_event(moved, stream->handle);
  }
  const ek_driver_result result = stream->driver->synchronize_event(moved);
  ek_exec *const host = ek_host_exec();
  if (!result) (void)host->backend->submit(host, &move); /* a host copy cannot fail */
  return result;
}

/* In a download the host drains each segment one step after the GPU was asked for it. */
static ek_driver_result copy_staged(const ek_stream *stream, const ek_command *copy, bool upload) {
  ek_driver_result result = 0;
  for (ek_index segment = 0; segment <= ek_divide_up((ek_index)copy->size, SEGMENT_BYTES) && !result; segment++) {
    result = move_segment(stream, copy, segment, upload, !upload);
    if (!result) result = move_segment(stream, copy, upload ? segment : segment - 1, upload, upload);
  }
  return result;
}

ek_status ek_stream_copy(ek_stream *stream, const ek_command *command) {
  const ek_space to = space_of(stream->device, command->to), from = space_of(stream->device, command->from);
  const bool upload = from == EK_HOST && to == EK_DEVICE, download = from == EK_DEVICE && to == EK_HOST;
  const bool pageable = to == EK_HOST || from == EK_HOST;
  const ek_operation copy = {.to = command->to.data, .from = command->from.data, .size = command->size};
  ek_driver_result result = pageable ? ek_stream_drain(stream) : ek_stream_perform(stream, &copy);
  if (pageable && !result)
    result = (upload || download) && command->size >= LEAST_STAGED_BYTES && open_staging_buffers(stream)
                 ? copy_staged(stream, command, upload)
                 : stream->driver->copy(stream->handle, copy.to, copy.from, copy.size);
  if (result) {
    ek_printer_flush(stream->printer, result);
    return ek_gpu_fail(stream->gpu, result, "copying");
  }
  return pageable ? ek_stream_wait(stream) : EK_OK;
}
