<root BTCPP_format="4">
  <BehaviorTree ID="ThereAndBack">
    <Sequence>
      <NavigateToPose goal="-2;3.3"/>
      <Sleep msec="5000"/>
      <NavigateToPose goal="0.4;-0.5"/>
    </Sequence>
  </BehaviorTree>
</root>
