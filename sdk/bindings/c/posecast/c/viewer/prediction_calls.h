// The C calls for prediction, which are the same for a player and for a stream. They are all in this header, so that
// only a library which includes it links the graph runtime.
#pragma once

#include <vector>

#include "posecast/base/status_macros.h"
#include "posecast/c/internal/inputs.h"
#include "posecast/c/viewer/options.h"
#include "posecast/c/viewer/viewer.h"
#include "posecast/prediction/prediction.h"

namespace posecast::c {

// The bodies of the C functions that player.h describes. Any pointer may be null, even `self`.
class PredictionCalls {
 public:
  static posecast_code Start(Viewer* self, const posecast_prediction_options* options) {
    return Call({self}, [&]() -> absl::Status {
      if (self->prediction_ != nullptr) return absl::FailedPreconditionError("prediction has been started already");
      POSECAST_ASSIGN(const posecast_prediction_options given, ReadSized(options));
      PredictionOptions read;
      POSECAST_ASSIGN(read.smoothing_seconds, ReadSeconds(given.smoothing_seconds, read.smoothing_seconds));
      POSECAST_ASSIGN(read.extra_latency_seconds, ReadSeconds(given.extra_latency_seconds, 0));
      self->prediction_ = std::make_shared<Prediction>(self->player(), read);
      return absl::OkStatus();
    });
  }

  static posecast_code Input(Viewer* self, const posecast_command* commands, size_t count, uint64_t* tick) {
    return Call({self, tick}, [&]() -> absl::Status {
      POSECAST_TRY(CheckStarted(*self));
      POSECAST_ASSIGN(const std::vector<posecast_command> given, ReadCommands(commands, count));
      std::vector<Command> read;
      for (const posecast_command& command : given) {
        if (command.character != given.front().character)
          return absl::InvalidArgumentError("all the commands of an input must be for one character");
        POSECAST_ASSIGN(read.emplace_back(), Read(command, self->axes_.Inverse()));
      }
      POSECAST_ASSIGN(*tick, self->prediction_->Send(given.empty() ? 0 : given.front().character, read));
      return absl::OkStatus();
    });
  }

  static posecast_code Status(Viewer* self, uint64_t character, const posecast_prediction_status** status) {
    return Call({self, status}, [&]() -> absl::Status {
      POSECAST_TRY(CheckStarted(*self));
      const PredictionStatus all = self->prediction_->status(character);
      POSECAST_TRY(all.error);
      self->prediction_status_ = {all.is_active ? 1 : 0, all.tick, all.hash, all.corrections, all.lead_seconds};
      *status = &self->prediction_status_;
      return absl::OkStatus();
    });
  }

 private:
  static absl::Status CheckStarted(const Viewer& viewer) {
    return viewer.prediction_ != nullptr ? absl::OkStatus()
                                         : absl::FailedPreconditionError("prediction has not been started");
  }
};

}  // namespace posecast::c

// Defines those C functions for `handle`, which is `player` or `stream`.
#define POSECAST_DEFINE_PREDICTION_CALLS(handle)                                                       \
  POSECAST_DEFINE_CALL(handle, predict, PredictionCalls::Start, (handle, options),                     \
                       const posecast_prediction_options* options)                                     \
  POSECAST_DEFINE_CALL(handle, predict_input, PredictionCalls::Input, (handle, commands, count, tick), \
                       const posecast_command* commands, size_t count, uint64_t* tick)                 \
  POSECAST_DEFINE_CALL(handle, predict_status, PredictionCalls::Status, (handle, character, status),   \
                       uint64_t character, const posecast_prediction_status** status)
