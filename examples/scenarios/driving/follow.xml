<root BTCPP_format="4">
  <BehaviorTree ID="Follow">
    <FollowPath path="0,0;4,0,1.57" speed="0.4"/>
  </BehaviorTree>
</root>
