<!-- The first outing: it maps the house, and returns to the charger. -->
<root BTCPP_format="4">
  <BehaviorTree ID="FirstOuting">
    <Sequence>
      <Explore/>
      <NavigateToPose goal="dock"/>
      <GoToDock/>
    </Sequence>
  </BehaviorTree>
</root>
