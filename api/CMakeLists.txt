backstop_add_folder(api/include)
backstop_add_folder(api/text USES api/include HIDES runtime/module LINK backstop_wabt fmt::fmt)
backstop_add_folder(api USES api/include runtime/exec HIDES api/text debug tiering/policies
  LINK fmt::fmt Threads::Threads)
backstop_add_layer(api tiering debug)
set_property(SOURCE engine.cpp APPEND PROPERTY
  COMPILE_DEFINITIONS BACKSTOP_VERSION="${PROJECT_VERSION}")
