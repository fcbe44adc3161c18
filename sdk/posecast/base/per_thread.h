// A value for each thread, for code that goes into the player's library. Use it instead of a `thread_local` that has a
// destructor: on Linux, one of those keeps its library loaded until the thread ends, and MinGW runs its destructor
// after freeing its memory.
#pragma once

#include <cstdint>

namespace posecast {

// Owns one of the system's thread-local pointers, which starts as null in every thread.
class ThreadSlot {
 public:
  // `destroy` is called with a thread's pointer when that thread ends. Throws std::bad_alloc if the system has no slot
  // left.
  explicit ThreadSlot(void (*destroy)(void*));
  ThreadSlot(const ThreadSlot&) = delete;
  ThreadSlot& operator=(const ThreadSlot&) = delete;
  // Destroys the calling thread's value. No thread calls `destroy` afterwards, so its code may be unloaded. Windows
  // destroys the values of the other threads too, and other systems leave them.
  ~ThreadSlot();

  void* Get() const;
  void Set(void* value) const;

 private:
  void (*destroy_)(void*);
  uintptr_t key_;
};

// A T for each thread that asks for one, which lives until that thread ends. Declare it `static`.
template <typename T>
class PerThread {
 public:
  T& Get() const {
    if (void* value = slot_.Get()) return *static_cast<T*>(value);
    T* const value = new T();
    slot_.Set(value);
    return *value;
  }

 private:
  ThreadSlot slot_{[](void* value) { delete static_cast<T*>(value); }};
};

}  // namespace posecast
