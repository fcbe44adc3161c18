#include "posecast/base/per_thread.h"

#include <new>

#ifdef _WIN32
#include <windows.h>
#else
#include <pthread.h>
#endif

namespace posecast {

#ifdef _WIN32

// Fiber-local storage is the only kind for which Windows calls a destructor. A thread without fibers counts as one.
ThreadSlot::ThreadSlot(void (*destroy)(void*)) : destroy_(destroy), key_(FlsAlloc(destroy)) {
  if (key_ == FLS_OUT_OF_INDEXES) throw std::bad_alloc();
}

ThreadSlot::~ThreadSlot() { FlsFree(static_cast<DWORD>(key_)); }

void* ThreadSlot::Get() const { return FlsGetValue(static_cast<DWORD>(key_)); }

void ThreadSlot::Set(void* value) const { FlsSetValue(static_cast<DWORD>(key_), value); }

#else

ThreadSlot::ThreadSlot(void (*destroy)(void*)) : destroy_(destroy) {
  pthread_key_t key;
  if (pthread_key_create(&key, destroy) != 0) throw std::bad_alloc();
  key_ = key;
}

ThreadSlot::~ThreadSlot() {
  if (void* value = Get()) destroy_(value);
  pthread_key_delete(static_cast<pthread_key_t>(key_));
}

void* ThreadSlot::Get() const { return pthread_getspecific(static_cast<pthread_key_t>(key_)); }

void ThreadSlot::Set(void* value) const { pthread_setspecific(static_cast<pthread_key_t>(key_), value); }

#endif

}  // namespace posecast
