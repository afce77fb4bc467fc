<root BTCPP_format="4">
  <BehaviorTree ID="Slow">
    <SlowWhenUnsure halfAt="0.25" minSpeed="0.08">
      <StateMachine file="square.yml"/>
    </SlowWhenUnsure>
  </BehaviorTree>
</root>
