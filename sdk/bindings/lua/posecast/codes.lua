-- The numbers of the C headers.
return {
  INVALID_ARGUMENT = 3, NOT_FOUND = 5, FAILED_PRECONDITION = 9,
  -- Commands. The first four are also the types of parameters.
  BOOL = 1, INT = 2, FLOAT = 3, TRIGGER = 7, PLACE = 9, RATE = 11, PLAY = 12, LAYER = 15, ROOT_MOTION = 17, JSON = 18,
  SET_ROTATION = 19,
}
