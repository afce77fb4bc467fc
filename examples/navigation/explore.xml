<!-- Maps all that the robot can reach, and notes what it cannot. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Map">
    <Explore out_of_reach="{missed}" places_out_of_reach="{places}"/>
  </BehaviorTree>
</root>
