// Where an exception goes within one function: the control stack and the handler table.
#include "runtime/unwind/handler_table.h"

#include <gtest/gtest.h>

#include "runtime/module/control_stack.h"
#include "runtime/module/function_decoder.h"
#include "tests/module/decoding.h"

namespace backstop::rt {
namespace {

constexpr TagIndex tag_a{0};
constexpr TagIndex tag_b{1};
constexpr TagIndex tag_c{2};

// A function in which each `call $f` marks a place to ask about.
class Subject {
 public:
  explicit Subject(const std::string& body)
      : module_(test::decode_text("(tag $a) (tag $b) (tag $c) (func $f " + body + ")")),
        table_(module_, FunctionIndex{0}) {}

  const HandlerTable& table() const { return table_; }

  // For each call, "region.clause" or "caller".
  std::string handlers_of(TagIndex thrown) const {
    std::string text;
    FunctionDecoder decoder{module_, FunctionIndex{0}};
    while (const Instruction* instruction = decoder.next()) {
      if (info(instruction->opcode).immediates == Immediates::function) {
        const auto found =
            table_.search(instruction->region, [&](TagIndex tag) { return tag == thrown; });
        text += found ? spell(*found) : " caller";
      }
    }
    return text.substr(1);
  }

  const Clause& clause(uint32_t region, uint32_t position) const {
    return table_.clause({RegionIndex{region}, position});
  }

 private:
  static std::string spell(ClauseId id) {
    return ' ' + std::to_string(raw(id.region)) + '.' + std::to_string(id.position);
  }

  Module module_;
  HandlerTable table_;
};

TEST(ControlStack, GivesEachDepthItsMeaningForRethrowAndDelegate) {
  ControlStack control;
  control.begin_function({}, {});
  control.open(ControlKind::try_, {}, {});
  control.begin_arm(ControlKind::catch_, {});
  control.open(ControlKind::try_, {}, {});
  control.open(ControlKind::block, {}, {});
  control.open(ControlKind::try_, {}, {});
  control.begin_arm(ControlKind::catch_, {});
  control.begin_arm(ControlKind::catch_all, {});

  EXPECT_EQ(control.innermost().clause, (ClauseId{RegionIndex{2}, 1}));
  EXPECT_EQ(control.rethrow_slot(LabelDepth{0}), ExceptionSlot{1});
  EXPECT_EQ(control.rethrow_slot(LabelDepth{3}), ExceptionSlot{0});
  const std::array targets{RegionIndex{1}, RegionIndex{1}, RegionIndex{1}, no_region, no_region};
  for (uint32_t depth = 0; depth < targets.size(); ++depth) {
    EXPECT_EQ(control.delegate_target(LabelDepth{depth}), targets[depth]) << depth;
  }
  EXPECT_FALSE(control.contains(LabelDepth{5}));
}

TEST(HandlerTable, TriesClausesInOrderAndThenTheParent) {
  const Subject subject{R"(
    try
      try call $f catch $a catch $b catch $a end
    catch $b catch_all end)"};
  EXPECT_EQ(subject.handlers_of(tag_a), "1.0");
  EXPECT_EQ(subject.handlers_of(tag_b), "1.1");
  EXPECT_EQ(subject.handlers_of(tag_c), "0.1");
}

TEST(HandlerTable, CoversExactlyTheBodyOfATry) {
  const Subject subject{
      "call $f try call $f call $f catch $a call $f catch_all call $f end call $f"};
  EXPECT_EQ(subject.handlers_of(tag_a), "caller 0.0 0.0 caller caller caller");
}

TEST(HandlerTable, DoesNotCoverATailCall) {
  EXPECT_EQ(Subject{"try call $f return_call $f catch_all end"}.handlers_of(tag_a), "0.0 caller");
}

TEST(HandlerTable, ContinuesADelegatedSearchAtTheLabel) {
  const Subject subject{R"(
    try $outer
      block $between
        try $inner
          try call $f delegate $inner
          try call $f delegate $between
          try call $f delegate $outer
          try call $f delegate 3
        catch_all
          try call $f delegate $inner
        end
      end
    catch_all end)"};
  EXPECT_EQ(subject.handlers_of(tag_a), "1.0 0.0 0.0 caller 0.0");
}

TEST(HandlerTable, MixesBothEncodings) {
  BACKSTOP_REQUIRE_EXNREF_TEXT();
  const Subject subject{R"(
    try $outer
      block $plain
        block $boxed (result exnref)
          try_table $table (catch $a $plain) (catch_ref $b $boxed)
            block $within
              call $f
              try call $f delegate $table
              try call $f delegate $within
              try call $f delegate $outer
            end
          end
          return
        end
        drop
      end
    catch_all end)"};
  EXPECT_EQ(subject.handlers_of(tag_b), "1.1 1.1 1.1 0.0");
  EXPECT_EQ(subject.handlers_of(tag_c), "0.0 0.0 0.0 0.0");
  EXPECT_FALSE(subject.clause(1, 0).needs_box());
  EXPECT_TRUE(subject.clause(1, 1).needs_box());
}

TEST(HandlerTable, KeepsOnlyTheExceptionsThatAreRethrown) {
  const Subject subject{R"(
    try $outer
    catch $a
      try catch $a rethrow $outer catch $b rethrow 0 catch_all end
    catch $b
    end)"};
  EXPECT_EQ(subject.clause(0, 0).kept_in, ExceptionSlot{0});
  EXPECT_FALSE(subject.clause(0, 1).needs_box());
  EXPECT_FALSE(subject.clause(1, 0).needs_box());
  EXPECT_EQ(subject.clause(1, 1).kept_in, ExceptionSlot{1});
  EXPECT_EQ(subject.table().exception_slot_count(), 2);
}

TEST(HandlerTable, IgnoresCodeThatCannotRun) {
  const Subject subject{R"(
    block br 0 try catch_all rethrow 0 end end
    try call $f catch_all return rethrow 0 end)"};
  EXPECT_EQ(subject.table().regions().size(), 1);
  EXPECT_EQ(subject.handlers_of(tag_a), "0.0");
  EXPECT_EQ(subject.table().exception_slot_count(), 0);
}

}  // namespace
}  // namespace backstop::rt
