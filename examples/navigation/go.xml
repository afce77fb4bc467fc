<!-- Goes to {goal}. After a failure, {why} has the reason. -->
<root BTCPP_format="4">
  <BehaviorTree ID="Go">
    <NavigateToPose goal="{goal}" error_code_id="{code}" error_msg="{why}"/>
  </BehaviorTree>
</root>
