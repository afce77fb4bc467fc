<root BTCPP_format="4">
  <BehaviorTree ID="Map">
    <Explore out_of_reach="{missed}" places_out_of_reach="{places}"/>
  </BehaviorTree>
</root>
